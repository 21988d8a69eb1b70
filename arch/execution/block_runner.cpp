#include "arch/execution/block_runner.hpp"

#include <algorithm>
#include <array>

#include "arch/state/touches.hpp"

namespace heddle {
namespace {

/// About so many operations are a warp's turn. Turns end so that a warp that spins lets the others
/// run.
constexpr unsigned kTurn = 1024;

}  // namespace

void UntimedBlock::start(uint64_t number) {
  running.start(number, number % running.block.grid.environment.sm_count);
  for (Warp& warp : running.block.warps) stacks[warp.index].adopt(warp);
}

Cycle UntimedBlock::longest_path() const {
  return std::ranges::max_element(running.block.warps, {}, &Warp::operations)->operations;
}

Cycle BlockRunner::run_round(UntimedBlock& block, Cycle now) {
  now_ = now;
  block.running.rendezvous.poll(kNever, *this);
  // In step, the parts of a logical warp would hide that a program counts on its lockstep.
  const Grid& grid = share_.grid;
  const size_t team_size = grid.width < grid.logical_width ? 1 : Executor::kLargestGang;
  for (std::span<Warp> rest = block.running.block.warps; !rest.empty();) {
    const size_t size = std::min(rest.size(), team_size);
    run_turn(rest.first(size), block.running.rendezvous);
    rest = rest.subspan(size);
  }
  return now_ - now;
}

void BlockRunner::run_turn(std::span<Warp> team, Rendezvous& rendezvous) {
  std::array<uint64_t, Executor::kLargestGang> ends;
  std::ranges::transform(team, ends.begin(),
                         [](const Warp& warp) { return warp.operations + kTurn; });
  for (;;) {
    std::array<Warp*, Executor::kLargestGang> gang;
    size_t size = 0;
    Pc hindmost = kNoPc;
    for (size_t i = 0; i < team.size(); ++i) {
      const Path& path = team[i].path;
      if (path.lanes.none() || path.at.pc > hindmost || team[i].operations >= ends[i]) continue;
      if (path.at.pc < hindmost) size = 0;
      hindmost = path.at.pc;
      gang[size++] = &team[i];
    }
    if (size == 0) return;
    run_together(std::span(gang).first(size), rendezvous);
  }
}

void BlockRunner::run_together(std::span<Warp* const> gang, Rendezvous& rendezvous) {
  // A port finds an access's addresses in its footprint.
  const bool needs_footprints = share_.port != nullptr || share_.touches != nullptr;
  for (;;) {
    const auto [pc, rest] = executor_.run_together(gang, now_);
    if (rest.empty()) return;
    const Operation& op = executor_.operation_at(pc);
    const bool is_noted = needs_footprints && op.pipe == Pipe::memory && !op.stays_in_sm;
    for (Warp* warp : rest) {
      // The arrival of one may let go lanes of another, which turns to those.
      if (warp->path.at.pc != pc || warp->path.lanes.none()) continue;
      const Step step = executor_.step(*warp, op, now_++, is_noted ? &footprint_ : nullptr);
      if (is_noted && share_.touches != nullptr)
        share_.touches->add(op, footprint_, warp->block->sm);
      if (step.arrived.any()) rendezvous.arrive({warp, &op, step.arrived}, *this);
    }
    if (op.control != Control::none || (&op + 1)->is_leader) return;
  }
}

void BlockRunner::release(std::span<const Waiter> waiters, const Footprint* /*footprint*/) {
  for (const Waiter& waiter : waiters) executor_.resume(*waiter.warp, waiter.lanes);
}

}  // namespace heddle
