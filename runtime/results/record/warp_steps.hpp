// What one warp did, instruction by instruction, for the report's stepper.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "arch/program/program.hpp"
#include "arch/reconvergence/policy.hpp"

namespace heddle {

struct WarpSteps {
  /// A word that a shuffle moved. Lanes count from the warp's first, so a source in another
  /// hardware warp is negative or past the width.
  struct Move {
    int from = 0;
    int to = 0;
  };

  struct Step {
    Cycle cycle = 0;
    Pc pc = 0;
    LaneMask active;
    LaneMask enabled;  ///< Those of `active` whose guard holds.
    LaneMask live;
    LaneMask waiting;
    std::vector<StackEntry> stack;  ///< The running path first.
    std::vector<Move> moves;
  };

  std::shared_ptr<const Program> program;  ///< Null if no warp was recorded.
  uint64_t launch = 0;
  uint64_t block = 0;
  unsigned sm = 0;
  unsigned warp = 0;
  unsigned width = 0;
  bool truncated = false;  ///< The warp went on after the last step.
  std::vector<Step> steps;
};

}  // namespace heddle
