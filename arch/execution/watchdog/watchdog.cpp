#include "arch/execution/watchdog/watchdog.hpp"

#include <algorithm>
#include <utility>

#include "arch/execution/hang_report.hpp"
#include "arch/execution/watchdog/rehearsal.hpp"

namespace heddle {
namespace {

/// In units of Watchdog::work: one or two tenths of a second.
constexpr uint64_t kFirstLook = 1 << 22;
/// A block may be rehearsed for one operation for each so many units of work.
constexpr uint64_t kWorkPerRehearsed = 1024;
/// Bounds the memory that a rehearsal's record takes.
constexpr uint64_t kLongestRehearsal = 1 << 20;

}  // namespace

Watchdog::Watchdog(Grid& grid, KernelRun& run, uint64_t capacity, bool is_timed)
    : grid_(grid), run_(run), capacity_(capacity), is_timed_(is_timed), next_look_(kFirstLook) {}

Watchdog::~Watchdog() { std::erase(grid_.observers, static_cast<Observer*>(this)); }

uint64_t Watchdog::work() const {
  constexpr uint64_t kPerTimedOperation = 8;
  constexpr uint64_t kPerCycle = 4;
  if (!is_timed_) return run_.elapsed();
  uint64_t operations = 0;
  for (const GridShare* share : run_.shares()) operations += share->profile.executions();
  return kPerTimedOperation * operations + kPerCycle * run_.elapsed();
}

void Watchdog::check() {
  const uint64_t done = work();
  if (done < next_look_) return;
  // While blocks finish there is nothing to prove.
  if (!is_listening_ && std::exchange(blocks_done_, run_.blocks_done()) != run_.blocks_done()) {
    next_look_ = 2 * done;
    return;
  }
  if (is_timed_ && !is_listening_) {
    is_listening_ = true;
    grid_.observers.push_back(this);
    return;
  }
  is_listening_ = false;
  std::erase(grid_.observers, static_cast<Observer*>(this));
  next_look_ = 2 * done;
  look(std::min(done / kWorkPerRehearsed, kLongestRehearsal));
  unreleased_.clear();
}

void Watchdog::look(uint64_t budget) {
  std::vector<const RunningBlock*> blocks = run_.resident_blocks();
  const uint64_t unfinished = grid_.launch.grid.volume() - run_.blocks_done();
  if (blocks.empty() || blocks.size() < std::min(capacity_, unfinished)) return;

  // Where many blocks wait for one, that one is likely to be working still.
  std::ranges::stable_partition(
      blocks, [&](const RunningBlock* b) { return b->block.number == last_working_block_; });
  watchdog::Rehearsal rehearsal(grid_, unreleased_, run_.unsettled_words(), is_timed_);
  std::vector<BlockSurvey> surveys;
  for (const RunningBlock* running : blocks) {
    // A rehearsal puts back all that it changes.
    std::optional<BlockSurvey> survey =
        rehearsal.prove_stuck(const_cast<RunningBlock&>(*running), budget);
    if (!survey) {
      last_working_block_ = running->block.number;
      return;
    }
    surveys.push_back(std::move(*survey));
  }
  std::ranges::sort(surveys, {}, &BlockSurvey::number);
  throw report_livelock(grid_, surveys, unfinished - blocks.size());
}

void Watchdog::issue(const Warp& warp, const Operation& operation, LaneMask enabled) {
  if (operation.control == Control::barrier || operation.control == Control::collective) {
    unreleased_[&warp] |= enabled;
  }
}

void Watchdog::met(const Operation& /*operation*/, std::span<const Waiter> waiters) {
  for (const Waiter& waiter : waiters) unreleased_[waiter.warp] -= waiter.lanes;
}

}  // namespace heddle
