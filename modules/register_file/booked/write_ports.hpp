// Books writes at the banks: the first to book a port has it. A result that is over a thousand
// cycles away is taken to find one.
#pragma once

#include "modules/register_file/banks.hpp"
#include "modules/register_file/booked/packed_counts.hpp"
#include "modules/register_file/booked/port_calendar.hpp"

namespace heddle {

class WritePorts {
 public:
  explicit WritePorts(Banks& banks)
      : banks_(banks), counts_(banks.count, banks.write_ports), calendar_(banks.count) {}

  /// The result can be written from `due` on, which is at the earliest the cycle before `now`.
  /// Returns how long it waits for a port.
  Cycle book(const Operation& operation, Cycle due, Cycle now) {
    return book_all_at_once(operation, due, now) ? 0 : book_slowly(operation, due, now);
  }

 private:
  bool book_all_at_once(const Operation& operation, Cycle due, Cycle now) {
    if (!calendar_.reaches(due, now)) return false;
    uint64_t& taken = calendar_.taken(due);
    const uint64_t wanted = taken + counts_.by_bank(operation.summary.writes_by_residue);
    if (!counts_.surely_fits(wanted)) return false;
    taken = wanted;
    return true;
  }
  Cycle book_slowly(const Operation& operation, Cycle due, Cycle now);
  bool has_port(Row row, Cycle cycle, Cycle now);

  Banks& banks_;
  const PackedCounts counts_;
  PortCalendar calendar_;
};

}  // namespace heddle
