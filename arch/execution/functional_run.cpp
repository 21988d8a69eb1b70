#include "arch/execution/functional_run.hpp"

#include <algorithm>

namespace heddle {
namespace {

/// Operations in a warp's turn. Turns end so that a warp that spins lets the others run.
constexpr unsigned kTurn = 1024;
/// Operations without a block finishing, after which twice as many blocks become resident.
constexpr Cycle kPatience = 1 << 18;

}  // namespace

FunctionalRun::FunctionalRun(Grid& grid, uint64_t max_resident_blocks, Cycle time_base)
    : grid_(grid), executor_(grid, time_base), max_resident_(max_resident_blocks) {}

KernelRun::State FunctionalRun::advance_to(Cycle time) {
  for (admit_blocks(); !resident_.empty(); admit_blocks()) {
    if (operations_ >= time) return State::running;
    if (turn_ >= resident_.size()) turn_ = 0;
    RunningBlock& running = *resident_[turn_];
    if (!take_turns(running)) return State::deadlocked;
    if (running.rendezvous.all_exited()) {
      spare_.push_back(std::move(resident_[turn_]));
      resident_.erase(resident_.begin() + static_cast<ptrdiff_t>(turn_));
      last_change_ = operations_;
    } else {
      ++turn_;
    }
  }
  return State::finished;
}

void FunctionalRun::admit_blocks() {
  if (operations_ - last_change_ > kPatience) {
    wanted_resident_ = std::min(2 * wanted_resident_, max_resident_);
    last_change_ = operations_;
  }
  while (resident_.size() < wanted_resident_ && started_ < grid_.launch.grid.volume()) {
    if (spare_.empty()) spare_.push_back(std::make_unique<RunningBlock>(grid_));
    resident_.push_back(std::move(spare_.back()));
    spare_.pop_back();
    resident_.back()->start(started_, started_ % grid_.environment.sm_count);
    ++started_;
  }
}

bool FunctionalRun::take_turns(RunningBlock& running) {
  const Cycle before = operations_;
  for (Warp& warp : running.block.warps) {
    for (unsigned i = 0; i < kTurn && warp.path.lanes.any(); ++i) {
      const Operation& operation = executor_.operation_at(warp.path.at.pc);
      const Step step = executor_.step(warp, operation, operations_++, nullptr);
      if (step.arrived.any()) running.rendezvous.arrive({&warp, &operation, step.arrived}, *this);
    }
  }
  return operations_ != before;
}

void FunctionalRun::release(std::span<const Waiter> waiters, const Footprint* /*footprint*/) {
  for (const Waiter& waiter : waiters) executor_.resume(*waiter.warp, waiter.lanes);
}

std::vector<const RunningBlock*> FunctionalRun::resident_blocks() const {
  std::vector<const RunningBlock*> blocks;
  blocks.reserve(resident_.size());
  for (const auto& running : resident_) blocks.push_back(running.get());
  return blocks;
}

}  // namespace heddle
