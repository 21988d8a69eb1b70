// Runs PTX under the sanitizer.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tests/harness/gpu.hpp"

namespace heddle::test {

struct Trial {
  Settings settings{};
  unsigned threads = 32;
  bool portable = false;
  std::string declarations{};
  Timing timing = Timing::functional;
};

/// The sanitizer's errors for a whole module, whose kernel gets one buffer if it has a parameter.
std::vector<Finding> sanitize_module(const std::string& ptx, const Trial& trial = {});

/// The same for the body of a kernel, which finds in %r0 its thread number, in %p0 whether that is
/// below 16, in %rd0 the address of its own 16 bytes of global memory, and in %r1 that of its own
/// word of the shared array `tile`.
std::vector<Finding> sanitize(const std::string& body, const Trial& trial = {});

std::vector<std::string> kinds(const std::vector<Finding>& findings);

/// Expects these kinds of finding under every policy, at narrow and wide warps, and when timed.
void expect_everywhere(const std::string& body, const std::vector<std::string>& expected,
                       const Trial& trial = {});

/// Expects exactly one finding, whose message has all of `phrases`.
void expect_message(const std::vector<Finding>& findings, const std::vector<std::string>& phrases);

}  // namespace heddle::test
