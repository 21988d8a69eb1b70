// Charges every issue slot of one scheduler: it is either issued or lost to exactly one cause.
//
// Each stream is held by one cause at a time. When nothing issues, the slot goes to the first of
// these classes that holds any stream: a busy unit; a latency; other warps; and failing all,
// no_warp. Within the class it goes to the cause that holds the most streams. The slots that a
// cause has gathered are then laid at the door of the next stream that it lets go, which names the
// instruction and, for a load, the level that served it.
#pragma once

#include <array>
#include <cstdint>

#include "arch/state/profile.hpp"
#include "modules/messages/in_flight.hpp"
#include "modules/scheduler/stall.hpp"
#include "support/counter.hpp"

namespace heddle {

class StallAccount {
 public:
  explicit StallAccount(CounterSet& counters);

  void begin(Profile& profile, Cycle now);
  /// Charges whatever is still open.
  void end(Cycle now);

  /// Charges the slots before `now` to the present cause.
  void settle(Cycle now) {
    open_[index(cause_)] += now - settled_;
    settled_ = now;
  }
  void issue(Cycle now) {
    ++issued_;
    settled_ = now + 1;
  }
  /// Slots are lost to `cause` from here on.
  void set_cause(Stall cause) { cause_ = cause; }

  /// A stream passes from one cause to another. Stall::no_warp stands for none.
  void move(Stall from, Stall to) {
    if (--streams_[index(from)] == 0) holding_ &= ~(1U << index(from));
    ++streams_[index(to)];
    holding_ |= 1U << index(to);
  }
  /// The cause that the rule above picks.
  Stall leading_cause() const;

  /// Lays the open slots of `cause` on the operation at `pc`.
  void blame(Stall cause, Pc pc, Pc producer = kNoPc) {
    if (open_[index(cause)] != 0) charge(cause, pc, producer);
  }
  /// The load that ends the next memory dependency was served from here.
  void set_data_source(DataSource source) { source_ = source; }

  /// The launch's figures so far, for a timeline.
  uint64_t issued() const { return issued_.value(); }
  uint64_t lost(Stall cause, Cycle now) const {
    return lost_[index(cause)] + open_[index(cause)] + (cause == cause_ ? now - settled_ : 0);
  }

 private:
  static constexpr unsigned index(Stall stall) { return static_cast<unsigned>(stall); }

  void charge(Stall cause, Pc pc, Pc producer);

  Cycle settled_ = 0;
  Stall cause_ = Stall::no_warp;
  DataSource source_ = DataSource::l1;
  uint32_t holding_ = 0;  ///< A bit for each cause that holds a stream.
  std::array<uint16_t, kStallCount> streams_{};
  Counter issued_;
  Profile* profile_ = nullptr;
  std::array<uint64_t, kStallCount> open_{};
  std::array<uint64_t, kStallCount> lost_{};
  std::array<uint64_t, kDataSourceCount> lost_to_source_{};
};

}  // namespace heddle
