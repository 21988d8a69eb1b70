#include "arch/lowering/analysis/pressure.hpp"

#include "arch/lowering/liveness.hpp"

namespace heddle::lowering {

std::vector<Pressure> measure_pressure(const Routine& routine) {
  const size_t count = routine.node_count();
  std::vector<Pressure> nodes(count);
  const auto ranges = live_ranges(routine, Unwritten::anything);
  for (Register reg = 0; reg < ranges.size(); ++reg) {
    if (routine.files[reg] != RegisterFile::general) continue;
    for (const Segment segment : ranges[reg]) {
      // Writes are at even points, and the life that a read ends stops just before one.
      if (segment.begin % 2 == 0 && segment.begin > 0) ++nodes[segment.begin / 2 - 1].born;
      if (segment.end % 2 == 0) nodes[segment.end / 2 - 1].dying.push_back(reg);
    }
  }
  const std::vector<int> live = count_live(routine, ranges);
  for (size_t node = 0; node < count; ++node) nodes[node].after = live[read_point(node) + 1];
  return nodes;
}

}  // namespace heddle::lowering
