// Charges every issue slot of one scheduler: it is either issued or lost to exactly one cause.
//
// Each stream is held by one cause at a time. When nothing issues, the slot goes to the first of
// these classes that holds any stream: a busy unit; a latency; other warps; and failing all,
// no_warp. Within the class it goes to the cause that holds the most streams. The slots that a
// cause has gathered are then laid at the door of the next stream that it lets go, which names the
// instruction and, for a load, the level that served it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "arch/state/profile.hpp"
#include "modules/messages/in_flight.hpp"
#include "modules/scheduler/stall.hpp"
#include "support/bits.hpp"
#include "support/counter.hpp"

namespace heddle {

class StallAccount {
 public:
  explicit StallAccount(CounterSet& counters);

  void begin(Profile& profile);
  /// Charges whatever is still open.
  void end();

  void issue() { ++issued_; }
  void lose(Stall cause, uint64_t slots) { open_[index(cause)] += slots; }

  /// A stream that is in no Census comes under a cause, or leaves it. Stall::no_warp stands for
  /// none.
  void enter(Stall cause) {
    ++streams_[index(cause)];
    holding_ |= 1U << index(cause);
  }
  void leave(Stall cause) { holding_ ^= uint32_t{--streams_[index(cause)] == 0} << index(cause); }

  /// The cause that the rule above picks.
  Stall leading_cause(const Census& census) const {
    if (census.ready == 0) return leading_wait(census.dependent);
    const unsigned for_arithmetic = census.ready - census.for_memory - census.for_shuffle;
    if (for_arithmetic > std::max(census.for_memory, census.for_shuffle))
      return Stall::execution_busy;
    return census.for_shuffle > census.for_memory ? Stall::shuffle_busy : Stall::memory_busy;
  }

  bool has_open(Stall cause) const { return open_[index(cause)] != 0; }
  /// Lays the open slots of `cause` on the operation at `pc`.
  void blame(Stall cause, Pc pc, Pc producer = kNoPc) {
    if (open_[index(cause)] != 0) charge(cause, pc, producer);
  }
  /// The same for a stream that was ready, which also answers for the causes that hold none.
  void blame_ready(Stall cause, Pc pc) {
    if ((open_[index(cause)] | open_[index(Stall::register_banks)] |
         open_[index(Stall::throttled)]) == 0) {
      return;
    }
    blame(cause, pc);
    blame(Stall::register_banks, pc);
    blame(Stall::throttled, pc);
  }
  /// The load that ends the next memory dependency was served from here.
  void set_data_source(DataSource source) { source_ = source; }

  /// The launch's figures so far, for a timeline.
  uint64_t issued() const { return issued_.value(); }
  void add_lost(std::array<uint64_t, kStallCount>& totals) const {
    for (unsigned i = 0; i < kStallCount; ++i) totals[i] += lost_[i] + open_[i];
  }

 private:
  static constexpr unsigned index(Stall stall) { return static_cast<unsigned>(stall); }
  static constexpr uint32_t up_to(Stall last) { return low_bits(index(last) + 1); }

  Stall leading_wait(unsigned dependent) const {
    constexpr unsigned kDependency = index(Stall::execution_dependency);
    uint32_t causes = (holding_ | uint32_t{dependent != 0} << kDependency) & up_to(Stall::sleep);
    if (causes == 0) causes = holding_ & up_to(Stall::drain);
    if (causes == 0) return Stall::no_warp;
    const auto held_by = [&](unsigned cause) {
      return streams_[cause] + (cause == kDependency ? dependent : 0);
    };
    unsigned leader = std::countr_zero(causes);
    for (const unsigned cause : SetBits(causes & (causes - 1))) {
      leader = held_by(cause) > held_by(leader) ? cause : leader;
    }
    return static_cast<Stall>(leader);
  }

  void charge(Stall cause, Pc pc, Pc producer);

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
