#include "modules/register_file/booked/port_calendar.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace heddle {

bool PortCalendar::extend_to(Cycle cycle, Cycle now) {
  constexpr Cycle kFewestCycles = 16;
  if (reaches(cycle, now)) return true;
  const Cycle needed = cycle + 2 - now;
  if (needed > kMostCycles) return false;

  const Cycle old_cycles = std::exchange(cycles_, std::bit_ceil(std::max(needed, kFewestCycles)));
  const ArenaVector<Entry> old = std::exchange(entries_, ArenaVector<Entry>(words_ * cycles_));
  for (size_t i = 0; i < old.size(); ++i) {
    if (old[i].taken != 0) taken(old[i].cycle, i / old_cycles) = old[i].taken;
  }
  return true;
}

}  // namespace heddle
