// Charges every issue slot of one scheduler: it is either issued or lost to exactly one cause.
//
// Each stream is held by one cause at a time. A slot in which nothing issues goes to the first of
// these classes that holds any stream: a busy unit; a latency; other warps; and failing all,
// no_warp. Within the class it goes to the cause that holds the most streams. The slots that a
// cause has gathered are then laid at the door of the next stream that it lets go, which names the
// instruction and, for a load, the level that served it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "arch/state/profile.hpp"
#include "modules/messages/in_flight.hpp"
#include "modules/messages/stall.hpp"
#include "modules/scheduler/ready_streams.hpp"
#include "support/counter.hpp"

namespace heddle {

class StallAccount {
 public:
  explicit StallAccount(CounterSet& counters);

  void begin(Cycle now) { next_slot_ = now; }
  /// Whatever is still open is no one launch's.
  void close_all();

  void bill(Account account) { counters_.bill(account); }

  /// The cycle of the first slot that is neither issued nor lost.
  Cycle next_slot() const { return next_slot_; }
  /// The operation at `pc` takes that slot, and the one after it is in cycle `next`. It answers for
  /// what has turned ready streams away, `busy` being the cause that stands for its pipe.
  void issue(Cycle next, Stall busy, Profile& profile, Pc pc) {
    ++issued_;
    next_slot_ = next;
    if ((open(busy) | open(Stall::register_banks) | open(Stall::throttled) |
         open(Stall::compaction)) == 0)
      return;
    blame(busy, profile, pc);
    blame(Stall::register_banks, profile, pc);
    blame(Stall::throttled, profile, pc);
    blame(Stall::compaction, profile, pc);
  }
  /// Loses so many `slots` in each cycle from there up to `end`, if any.
  void lose_until(Cycle end, uint64_t slots, Stall cause) {
    open_[index(cause)] += (end - std::exchange(next_slot_, end)) * slots;
  }

  /// A stream that is in no Census comes under a cause, or leaves it.
  void enter(Stall cause) { ++streams_[index(cause)]; }
  void leave(Stall cause) { --streams_[index(cause)]; }

  bool holds_any(Stall cause) const { return streams_[index(cause)] != 0; }

  /// The rule above, if some streams are ready but none can issue.
  static Stall leading_busy_unit(const Census& census) {
    const unsigned for_arithmetic = census.ready - census.for_memory - census.for_shuffle;
    if (for_arithmetic > std::max(census.for_memory, census.for_shuffle))
      return Stall::execution_busy;
    return census.for_shuffle > census.for_memory ? Stall::shuffle_busy : Stall::memory_busy;
  }
  /// And if none is. Of causes that hold equally many streams, the one named first here leads.
  Stall leading_wait(const Census& census) const {
    using enum Stall;
    const Stall latency = leader<memory_dependency, shuffle_dependency, execution_dependency, fence,
                                 bulk_copy, wgmma, branch, instruction_fetch, sleep>(census);
    return latency != no_warp ? latency : leader<collective_wait, barrier, drain>(census);
  }

  uint64_t open(Stall cause) const { return open_[index(cause)]; }
  /// Lays the open slots of `cause` on the operation at `pc`, in its kernel's profile.
  void blame(Stall cause, Profile& profile, Pc pc, Pc producer = kNoPc) {
    if (open(cause) != 0) charge(cause, profile, pc, producer);
  }
  /// The load that ends the next memory dependency was served from here.
  void set_data_source(DataSource source) { source_ = source; }

  /// The launch's figures so far, for a timeline.
  uint64_t issued() const { return issued_.value(); }
  void add_lost(std::array<uint64_t, kStallCount>& totals) const {
    std::array sums = totals;
#pragma GCC unroll kStallCount
    for (unsigned i = 0; i < kStallCount; ++i) sums[i] += lost_[i] + open_[i];
    totals = sums;
  }

 private:
  static constexpr unsigned index(Stall stall) { return static_cast<unsigned>(stall); }

  /// The cause that holds the most streams, or no_warp.
  template <Stall... kCauses>
  Stall leader(const Census& census) const {
    Stall leading = Stall::no_warp;
    unsigned most = 0;
    const auto consider = [&](Stall cause) {
      const unsigned held =
          streams_[index(cause)] + (cause == Stall::execution_dependency ? census.dependent : 0);
      leading = held > most ? cause : leading;
      most = std::max(most, held);
    };
    (consider(kCauses), ...);
    return leading;
  }

  /// Moves the open slots to the counters, and returns them.
  uint64_t close(Stall cause);
  void charge(Stall cause, Profile& profile, Pc pc, Pc producer);

  CounterSet& counters_;
  Cycle next_slot_ = 0;
  Counter issued_;
  DataSource source_ = DataSource::l1;
  std::array<uint16_t, kStallCount> streams_{};
  std::array<uint64_t, kStallCount> open_{};
  std::array<uint64_t, kStallCount> lost_{};
  std::array<uint64_t, kDataSourceCount> lost_to_source_{};
};

}  // namespace heddle
