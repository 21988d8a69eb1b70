// The banks of a register file, whichever model times them: their ports and what they count.
// Register r is in bank r mod the number of banks, and a port moves one 32-bit register of a whole
// warp in a cycle. Predicates are in no bank.
#pragma once

#include <cstdint>

#include "arch/program/operation.hpp"
#include "support/config.hpp"
#include "support/counter.hpp"

namespace heddle {

class Banks {
 public:
  static constexpr unsigned kMost = 64;

  Banks(const Config& config, CounterSet& counters);

  static bool hold(Row row) { return row.kind() == Row::Kind::general; }
  unsigned of(Row row) const { return row.index() % count; }

  /// The cycles beyond the first that the operation needs to read its operands from idle banks.
  Cycle head_start(const Operation& operation) const;
  /// When a result that is written in `cycle` can be used.
  Cycle usable_at(const Operation& operation, Cycle cycle) const {
    return cycle + 1 + guard_latency_ * (operation.sets_guard ? 1 : 0);
  }

  const uint8_t count;
  const uint8_t read_ports;
  const uint8_t write_ports;

  Counter reads;
  Counter read_conflicts;
  Counter writes;
  Counter write_conflicts;

 private:
  const Cycle guard_latency_;
};

}  // namespace heddle
