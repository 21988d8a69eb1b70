// Records when each operation of a timed launch issues.
#pragma once

#include <string>
#include <vector>

#include "tests/harness/gpu.hpp"

namespace heddle::test {

struct IssueLog {
  struct Issue {
    Cycle cycle;
    uint64_t block;
    unsigned warp;
    Pc pc;
    uint64_t lanes;
  };

  /// Runs kernel_with(body) on kTinyMachine with `settings`. Parameter a is a zeroed buffer. On
  /// that machine the first operation issues in cycle 5: one cycle each to reach the SM, the
  /// scheduler, fetch, decode and the buffer.
  explicit IssueLog(const std::string& body, const Settings& settings = {},
                    const Shape& shape = {});

  /// In the order of issue.
  std::vector<Cycle> cycles() const;
  std::vector<unsigned> warps() const;
  std::vector<Cycle> cycles_at(Pc pc) const;

  uint64_t stalls(const std::string& cause) const {
    return statistics["issue_slots.stalls." + cause];
  }

  std::vector<Issue> issues;
  Statistics statistics;
  Profile profile;
};

/// `line` repeated, each on a line of its own.
std::string repeat(unsigned count, const std::string& line);

}  // namespace heddle::test
