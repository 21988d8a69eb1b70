#include "arch/execution/watchdog/checkpoint.hpp"

#include <algorithm>
#include <utility>

#include "arch/reconvergence/copyable.hpp"

namespace heddle::watchdog {

WarpState::WarpState(const Warp& warp)
    : path(warp.path),
      live(warp.live),
      waiting(warp.waiting),
      registers(warp.registers, warp.registers + warp.grid->program.warp_rows * warp.grid->stride),
      calls(warp.calls) {}

bool Checkpoint::is_possible(const Block& block) {
  return is_copyable(*block.warps.front().reconvergence);
}

Checkpoint::Checkpoint(Block& block, GridShare& stand_in)
    : block_(block),
      local_(block.local),
      share_(std::exchange(block.share, &stand_in)),
      observers_(std::exchange(block.grid.observers, {})) {
  for (Warp& warp : block.warps) {
    auto copy = copy_of(*warp.reconvergence);
    warps_.push_back({WarpState(warp), std::exchange(warp.reconvergence, copy.get()),
                      std::move(copy), std::exchange(warp.late, {}), warp.now, warp.operations,
                      warp.spin, warp.idle});
  }
}

Checkpoint::~Checkpoint() {
  for (const auto& [place, old] : memory_) *place = old;
  for (Warp& warp : block_.warps) {
    SavedWarp& saved = warps_[warp.index];
    warp.path = saved.state.path;
    warp.live = saved.state.live;
    warp.waiting = saved.state.waiting;
    std::ranges::copy(saved.state.registers, warp.registers);
    warp.calls = std::move(saved.state.calls);
    warp.reconvergence = saved.reconvergence;
    warp.late = std::move(saved.late);
    warp.now = saved.now;
    warp.operations = saved.operations;
    warp.spin = saved.spin;
    warp.idle = std::move(saved.idle);
  }
  block_.local = std::move(local_);
  block_.share = share_;
  block_.grid.observers = std::move(observers_);
}

}  // namespace heddle::watchdog
