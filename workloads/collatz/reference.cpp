#include "workloads/reference.hpp"

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  const auto steps_to_one = [](int i) {
    int steps = 0;
    for (uint32_t v = i + 1; v != 1; v = v % 2 == 1 ? 3 * v + 1 : v / 2) ++steps;
    return steps;
  };
  folder.write("steps.bin", tabulate<int32_t>(1 << 16, steps_to_one));
}

const Reference kReference{"collatz", compute};

}  // namespace
}  // namespace heddle::workloads
