// What the tests of lowering share.
#pragma once

#include <gmock/gmock.h>

#include "tests/harness/gpu.hpp"

namespace heddle::test {

inline const Settings kAsWritten = {"lowering.optimize=false"};
inline const Settings kOptimized = {"lowering.optimize=true"};
inline const std::string kHead = ".version 8.8\n.target sm_90\n.address_size 64\n";

/// Runs `body` with the thread's number in %r0, and gives what each thread leaves in %r1. The
/// result must be the same with and without the optimising passes.
std::vector<uint32_t> results_of(const std::string& body, const std::string& declarations = "",
                                 unsigned threads = 4);

std::shared_ptr<const Program> lower(const std::string& ptx, const Settings& settings = kAsWritten);

/// The message with which the first kernel is refused, or "accepted".
std::string refusal(const std::string& ptx);

/// The operation at which the only instruction that contains `text` is counted.
const Operation& operation_of(const Program& program, std::string_view text);

}  // namespace heddle::test
