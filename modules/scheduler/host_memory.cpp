// The host memory that a scheduler's ticks use, for the prefetcher.
#include <cstddef>

#include "modules/scheduler/scheduler.hpp"

namespace heddle {

void Scheduler::list_state(WorkingSet& set) const {
  list_members(*this, set);
  set.add_elements(arrival_order_);
  set.add_object(*policy_);
  timers_.list_state(set);
  for (unsigned stream = 0; stream < streams_.size(); ++stream) {
    const WarpSlot& warp = warps_[warp_of(stream)];
    if (warp.state == nullptr) continue;
    set.add_object(streams_[stream]);
    set.add_object(warp);
    scoreboard_.list_state(stream, set);
    executor_->list_state(*warp.state, set);
  }
  // Of each footprint, the part that its pipe uses.
  for (const Footprint& shuffle : footprints_[0].footprints) {
    set.add_object(shuffle.global);
    set.add_object(shuffle.source_lanes);
  }
  for (const Footprint& access : footprints_[1].footprints) {
    set.add_bytes(&access,
                  offsetof(Footprint, addresses) + executor_->grid().width * sizeof(Address));
    set.add_object(access.shuffled);
  }
}

}  // namespace heddle
