// The host memory that a scheduler's ticks use, for the prefetcher.
#include <algorithm>
#include <cstddef>

#include "modules/base/clock_domain.hpp"
#include "modules/scheduler/scheduler.hpp"

namespace heddle {

/// Whether a warp issues, in one visit, at least an operation for each of its registers. With fewer
/// it is quicker to fetch just the operands of each.
bool Scheduler::uses_all_registers() const {
  const uint64_t warps =
      std::ranges::count_if(warps_, [](const WarpSlot& warp) { return warp.state != nullptr; });
  const uint64_t visits = (next_slot_ - launched_at_) / (2 * domain().lookahead());
  return stalls_.issued() > visits * warps * executor_->grid().program.scoreboarded_rows;
}

void Scheduler::list_state(WorkingSet& set) const {
  list_members(*this, set);
  set.add_elements(arrival_order_);
  set.add_object(*policy_);
  timers_.list_state(set);
  const size_t register_bytes =
      uses_all_registers() ? size_t{executor_->grid().program.scoreboarded_rows} * row_bytes_ : 0;
  for (unsigned stream = 0; stream < streams_.size(); ++stream) {
    const WarpSlot& warp = warps_[warp_of(stream)];
    if (warp.state == nullptr) continue;
    set.add_object(streams_[stream]);
    set.add_object(warp);
    scoreboard_.list_state(stream, set);
    executor_->list_state(*warp.state, set);
    set.add_bytes(warp.state->registers, register_bytes);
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
