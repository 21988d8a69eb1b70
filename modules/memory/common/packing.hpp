// How the accesses of narrow warps share the cycles of an SM's memory pipe, which is built for 32
// lanes. A cycle has a slot for each warp that fits in those lanes, and each bank has a queue.
#pragma once

#include <algorithm>
#include <cstdint>
#include <heddle/arena.hpp>

#include "arch/program/types.hpp"
#include "support/config.hpp"

namespace heddle {

extern const IntegerParameter kLoadStoreLanes;

/// 1 unless warps are narrow and packed.
unsigned slots_per_cycle(const Config& config);

/// The time of a port that is taken slot by slot, in order.
class SlottedPort {
 public:
  explicit SlottedPort(unsigned slots_per_cycle) : slots_(slots_per_cycle) {}

  unsigned slots() const { return slots_; }
  /// The first cycle that has a free slot.
  Cycle free_at() const { return free_at_; }

  /// Takes `count` slots, the first of them in `cycle`, which must have one. Returns the number of
  /// cycles that it is the first to use.
  Cycle take(Cycle cycle, uint64_t count) {
    if (slots_ != 1) [[unlikely]] {
      return take_parts(cycle, count);
    }
    free_at_ = cycle + count;
    return count;
  }

 private:
  Cycle take_parts(Cycle cycle, uint64_t count);

  Cycle free_at_ = 0;
  unsigned taken_ = 0;  ///< Of that cycle's slots.
  unsigned slots_;
};

/// Banks that several accesses use at once. Each serves one row at a time, in order of arrival.
class BankQueues {
 public:
  /// A bank may be booked as many cycles ahead as a cycle has slots. With one slot, accesses never
  /// meet and there are no queues.
  BankQueues(unsigned banks, unsigned slots) : banks_(slots > 1 ? banks : 0), depth_(slots) {}

  /// These book the bank from `cycle` on, and return the cycle after it has served. One turn serves
  /// all who ask for the same row one after the other,
  Cycle share(unsigned bank, uint64_t row, Cycle cycle);
  /// but nobody joins this one.
  Cycle hold(unsigned bank, Cycle cycle, Cycle duration);

  /// When the next access can be accepted, after one that is served by `done`.
  Cycle room_at(Cycle done) const { return done - std::min(done, depth_); }

 private:
  static constexpr uint64_t kNoRow = UINT64_MAX;

  struct Bank {
    Cycle free_at = 0;
    uint64_t row = kNoRow;  ///< Of its last turn.
  };

  ArenaVector<Bank> banks_;
  Cycle depth_;
};

}  // namespace heddle
