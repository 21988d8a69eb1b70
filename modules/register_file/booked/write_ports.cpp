#include "modules/register_file/booked/write_ports.hpp"

#include <algorithm>

namespace heddle {

[[gnu::noinline, gnu::flatten]] Cycle WritePorts::book_slowly(const Operation& operation, Cycle due,
                                                              Cycle now) {
  Cycle written = due;
  const auto has_port_then = [&](Row row) { return has_port(row, written, now); };
  while (!std::ranges::all_of(operation.ported_writes(), has_port_then)) ++written;

  for (const Row row : operation.ported_writes()) {
    Cycle cycle = written;
    while (!has_port(row, cycle, now)) ++cycle;
    if (!Banks::hold(row) || !calendar_.reaches(cycle, now)) continue;
    const unsigned bank = banks_.of(row);
    calendar_.taken(cycle, bank / 8) += uint64_t{1} << bank % 8 * 8;
  }
  banks_.write_conflicts += written - due;
  return written - due;
}

bool WritePorts::has_port(Row row, Cycle cycle, Cycle now) {
  if (!Banks::hold(row) || !calendar_.extend_to(cycle, now)) return true;
  const unsigned bank = banks_.of(row);
  return (calendar_.taken(cycle, bank / 8) >> bank % 8 * 8 & 0xff) < banks_.write_ports;
}

}  // namespace heddle
