// What came of one launch.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "arch/program/program.hpp"
#include "arch/state/fault.hpp"
#include "arch/state/profile.hpp"
#include "modules/gpu/occupancy.hpp"
#include "modules/gpu/timeline.hpp"
#include "support/statistics.hpp"

namespace heddle {

struct LaunchResult {
  std::shared_ptr<const Program> program;
  Dim3 grid;
  Dim3 block;
  Occupancy occupancy;
  bool timed = false;

  /// A launch that faults or is interrupted still has its counters up to that point.
  std::optional<Fault> fault;
  bool interrupted = false;

  /// Every counter under its name in the record: "cycles", "warp_instructions",
  /// "issue_slots.stalls.no_warp" and so on. An untimed launch has only the instruction counts.
  Statistics statistics;
  Profile profile;
  Timeline timeline;  ///< Empty if the launch is untimed.
  std::vector<Finding> findings;
};

}  // namespace heddle
