#include "arch/state/idle_lanes.hpp"

#include <algorithm>

#include "arch/state/profile.hpp"

namespace heddle {

void IdleLanes::reset(LaneMask running) {
  running_ = running;
  charged_ = 0;
  groups_.clear();
}

void IdleLanes::change(LaneMask running, LaneMask live, Pc branch, uint64_t operations,
                       Profile& profile) {
  Pc blamed = branch;
  for (Group& group : groups_) {
    profile.operations[group.branch].lost_lane_cycles +=
        group.lanes.count() * (operations - charged_);
    if (branch == kNoPc && group.lanes.overlaps(running)) blamed = group.branch;
    group.lanes = (group.lanes & live) - running;
  }
  std::erase_if(groups_, [](const Group& group) { return group.lanes.none(); });

  const LaneMask stopped = (running_ & live) - running;
  running_ = running;
  charged_ = operations;
  if (stopped.none() || blamed == kNoPc) return;
  const auto same = std::find_if(groups_.begin(), groups_.end(),
                                 [&](const Group& group) { return group.branch == blamed; });
  if (same != groups_.end()) {
    same->lanes |= stopped;
  } else {
    groups_.push_back({stopped, blamed});
  }
}

}  // namespace heddle
