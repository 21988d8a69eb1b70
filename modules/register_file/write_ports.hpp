// The writing side of a register file.
//
// Results compete for the banks' write ports, and the first to book one has it. A result that needs
// more ports than a bank has keeps the bank for the cycles that follow. A dependent operation can
// issue in the cycle after the write. A result that is over a thousand cycles away is taken to find
// a port.
#pragma once

#include "modules/register_file/banks.hpp"
#include "modules/register_file/port_calendar.hpp"
#include "support/config.hpp"
#include "support/counter.hpp"

namespace heddle {

class WritePorts {
 public:
  struct Booking {
    Cycle wait;  ///< For a port.
    Cycle usable_at;
  };

  WritePorts(const Config& config, CounterSet& counters);

  /// The result can be written from `due` on, which is at the earliest the cycle before `now`.
  Booking book(const Operation& operation, Cycle due, Cycle now) {
    writes_ += operation.summary.general_writes;
    const Cycle wait = book_all_at_once(operation, due, now) ? 0 : book_slowly(operation, due, now);
    return {wait, due + wait + 1 + guard_latency_ * (operation.sets_guard ? 1 : 0)};
  }

 private:
  bool book_all_at_once(const Operation& operation, Cycle due, Cycle now) {
    if (!calendar_.reaches(due, now)) return false;
    uint64_t& taken = calendar_.taken(due);
    const uint64_t wanted = taken + banks_.by_bank(operation.summary.writes_by_residue);
    if (!banks_.surely_fits(wanted)) return false;
    taken = wanted;
    return true;
  }
  /// Returns the wait.
  Cycle book_slowly(const Operation& operation, Cycle due, Cycle now);
  bool has_port(Row row, Cycle cycle, Cycle now);

  const Banks banks_;
  const Cycle guard_latency_;
  Counter writes_;
  Counter conflicts_;
  PortCalendar calendar_;
};

}  // namespace heddle
