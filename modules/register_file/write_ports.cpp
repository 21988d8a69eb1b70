#include "modules/register_file/write_ports.hpp"

#include <algorithm>

namespace heddle {
namespace {

const IntegerParameter kWritePorts{"register_file.write_ports",
                                   2,
                                   {1, 16},
                                   "registers",
                                   "32-bit registers that a bank writes in a cycle"};
const IntegerParameter kGuardLatency{
    "latency.guard",
    0,
    {0, 1 << 20},
    "cycles",
    "Added to an operation whose predicate guards others, since guards are read before operands"};

}  // namespace

WritePorts::WritePorts(const Config& config, CounterSet& counters)
    : banks_(config[kRegisterBanks], config[kWritePorts]),
      guard_latency_(config[kGuardLatency]),
      writes_(counters, "register_file.writes", "registers",
              "32-bit registers written, each for a whole warp"),
      conflicts_(counters, "register_file.write_conflicts", "cycles",
                 "Cycles that results waited for a write port"),
      calendar_(banks_.count()) {}

Cycle WritePorts::book_slowly(const Operation& operation, Cycle due, Cycle now) {
  Cycle written = due;
  const auto has_port_then = [&](Row row) { return has_port(row, written, now); };
  while (!std::ranges::all_of(operation.destinations(), has_port_then)) ++written;

  for (const Row row : operation.destinations()) {
    Cycle cycle = written;
    while (!has_port(row, cycle, now)) ++cycle;
    if (row.kind() != Row::Kind::general || !calendar_.reaches(cycle, now)) continue;
    const unsigned bank = banks_.of(row);
    calendar_.taken(cycle, bank / 8) += uint64_t{1} << bank % 8 * 8;
  }
  conflicts_ += written - due;
  return written - due;
}

bool WritePorts::has_port(Row row, Cycle cycle, Cycle now) {
  if (row.kind() != Row::Kind::general || !calendar_.extend_to(cycle, now)) return true;
  const unsigned bank = banks_.of(row);
  return (calendar_.taken(cycle, bank / 8) >> bank % 8 * 8 & 0xff) < banks_.ports();
}

}  // namespace heddle
