// How many of each bank's ports are taken in each cycle, from the last one on. It is a ring, which
// grows until it reaches as far ahead as is asked of it.
#pragma once

#include <cstdint>
#include <heddle/arena.hpp>
#include <heddle/bits.hpp>

#include "arch/program/types.hpp"

namespace heddle {

class PortCalendar {
 public:
  /// It reaches no further, whatever the latencies.
  static constexpr Cycle kMostCycles = 1024;

  explicit PortCalendar(unsigned banks) : words_(ceil_div(banks, 8)) {}

  bool reaches(Cycle cycle, Cycle now) const { return cycle + 1 - now < cycles_; }
  /// Returns whether it then does.
  bool extend_to(Cycle cycle, Cycle now);

  /// Byte k counts the ports of bank 8 * word + k. The calendar must reach the cycle.
  uint64_t& taken(Cycle cycle, unsigned word = 0) {
    Entry& entry = entries_[word * cycles_ + (cycle & (cycles_ - 1))];
    entry.taken &= uint64_t{0} - (entry.cycle == cycle);
    entry.cycle = cycle;
    return entry.taken;
  }

 private:
  struct Entry {
    Cycle cycle = 0;
    uint64_t taken = 0;
  };

  Cycle cycles_ = 0;
  ArenaVector<Entry> entries_;
  unsigned words_;
};

}  // namespace heddle
