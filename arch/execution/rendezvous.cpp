#include "arch/execution/rendezvous.hpp"

#include "arch/execution/segment.hpp"

namespace heddle {

void Rendezvous::reset(const Grid& grid) {
  const unsigned width = grid.logical_width;
  roster_.warps = ceil_div(grid.threads_per_block, width);
  roster_.lanes.assign(roster_.warps, LaneMask::first(width));
  roster_.lanes.back() = LaneMask::first(grid.threads_per_block - (roster_.warps - 1) * width);
  barriers_.reset();
  collectives_.reset();
}

void Rendezvous::arrive(const Waiter& waiter, ReleaseListener& listener) {
  if (waiter.operation->control == Control::barrier) {
    barriers_.arrive(waiter, listener);
  } else if (waiter.operation->control == Control::collective) {
    collectives_.arrive(waiter, listener);
  } else {
    exit(waiter, listener);
  }
}

void Rendezvous::exit(const Waiter& waiter, ReleaseListener& listener) {
  for_each_segment(*waiter.warp, waiter.lanes, [&](const Segment& segment) {
    LaneMask& live = roster_.lanes[segment.logical_warp()];
    live -= segment.to_logical(waiter.lanes);
    if (live.none()) --roster_.warps;
    collectives_.note_exit(segment.logical_warp(), listener);
    barriers_.note_exit(segment.logical_warp(), listener);
  });
}

void Rendezvous::list_state(WorkingSet& set) const {
  set.add_object(roster_);
  set.add_elements(roster_.lanes);
  barriers_.list_state(set);
}

void Rendezvous::explain(const Explain& visit) const {
  barriers_.explain(visit);
  collectives_.explain(visit);
}

}  // namespace heddle
