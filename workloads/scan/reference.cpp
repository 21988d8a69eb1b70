#include "workloads/reference.hpp"

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  constexpr int kN = 512 * 512;
  const auto data = tabulate<int32_t>(kN, [](int i) { return (i * 7 + 3) % 19; });
  int32_t sum = 0;
  folder.write("data.bin", data);
  folder.write("sums.bin", tabulate<int32_t>(kN, [&](int i) { return sum += data[i]; }));
}

const Reference kReference{"scan", compute};

}  // namespace
}  // namespace heddle::workloads
