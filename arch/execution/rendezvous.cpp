#include "arch/execution/rendezvous.hpp"

#include "arch/execution/observer.hpp"
#include "arch/execution/segment.hpp"
#include "arch/isa/special_register.hpp"
#include "arch/state/grid_share.hpp"

namespace heddle {

void Rendezvous::reset(Block& block) {
  const Grid& grid = block.grid;
  const unsigned width = grid.logical_width;
  roster_.warps = ceil_div(grid.threads_per_block, width);
  roster_.lanes.assign(roster_.warps, LaneMask::first(width));
  roster_.lanes.back() = LaneMask::first(grid.threads_per_block - (roster_.warps - 1) * width);
  barriers_.reset();
  collectives_.reset();
  if (grid.program.has_gates) gates_.emplace(block);
}

void Rendezvous::arrive(const Waiter& waiter, ReleaseListener& listener) {
  if (waiter.operation->control == Control::barrier) {
    barriers_.arrive(waiter, listener);
  } else if (waiter.operation->control == Control::collective) {
    collectives_.arrive(waiter, listener);
  } else if (gates_ && waiter.operation->control == Control::gate) {
    gates_->arrive(waiter, listener);
  } else {
    exit(waiter, listener);
  }
}

void Rendezvous::exit(const Waiter& waiter, ReleaseListener& listener) {
  for_each_segment(*waiter.warp, waiter.lanes, [&](const Segment& segment) {
    LaneMask& live = roster_.lanes[segment.logical_warp()];
    live -= segment.to_logical(waiter.lanes);
    if (live.none()) --roster_.warps;
    collectives_.run_complete(segment.logical_warp(), listener);
    barriers_.note_exit(segment.logical_warp(), listener);
  });
  if (gates_) gates_->note_exit(waiter, listener);
  const Block& block = *waiter.warp->block;
  if (block.cluster && all_exited()) block.cluster->leave(block.rank);
}

void Rendezvous::explain(const Explain& visit) const {
  barriers_.explain(visit);
  collectives_.explain(visit);
  if (gates_) gates_->explain(visit);
}

RunningBlock::RunningBlock(GridShare& share)
    : block(share, isa::shared_bytes_with_reserve(share.grid)) {}

void RunningBlock::start(uint64_t number, unsigned sm) {
  const Grid& grid = block.grid;
  block.start(number, sm);
  isa::load_special_rows(block.warps, grid.program.specials);
  rendezvous.reset(block);
  for (Observer* observer : grid.observers) observer->begin_block(block);
}

}  // namespace heddle
