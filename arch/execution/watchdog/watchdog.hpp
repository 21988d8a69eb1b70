// Proves that a launch can never end. It has no time-out, so a long loop is never mistaken for an
// endless one; the price is that some endless ones go unproved.
//
// Now and then it rehearses each resident block: runs it ahead, untimed, and puts everything back.
// That reaches warps which sleep or which the scheduler starves, and leaves the run's timing alone.
// The launch is in a livelock if no further block can start, every block comes round to a state
// that it was in before, and none changes memory that decides what any of them does. Nor may
// any access that is still on its way.
//
// The looks are spaced ever wider in simulated work, and each stops at the first block that does
// not repeat within a small share of that work. So they are deterministic and nearly free.
#pragma once

#include <unordered_map>

#include "arch/execution/kernel_run.hpp"
#include "arch/execution/observer.hpp"

namespace heddle {

class Watchdog final : private Observer {
 public:
  /// `capacity` is the number of blocks that the machine holds at once.
  Watchdog(Grid& grid, KernelRun& run, uint64_t capacity, bool is_timed);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() override;

  /// Call it after each slice of the run. Throws a Fault once a livelock is proved.
  void check();
  /// How long the next slice should be. One in which it listens runs slowly, and need only outlast
  /// the way to the barrier unit.
  Cycle next_slice(Cycle usual) const { return is_listening_ ? kListeningCycles : usual; }

 private:
  static constexpr Cycle kListeningCycles = 16;

  /// What the run has cost so far, roughly, in untimed operations.
  uint64_t work() const;
  void look(uint64_t budget);

  // For the slice before a look it listens, to learn which arrivals are still on their way.
  void issue(const Warp& warp, const Operation& operation, LaneMask enabled) override;
  void met(const Operation& operation, std::span<const Waiter> waiters) override;

  Grid& grid_;
  KernelRun& run_;
  const uint64_t capacity_;
  const bool is_timed_;
  uint64_t next_look_;
  uint64_t blocks_done_ = 0;  ///< When a look was last due.
  uint64_t last_working_block_ = 0;
  bool is_listening_ = false;
  std::unordered_map<const Warp*, LaneMask> unreleased_;
};

}  // namespace heddle
