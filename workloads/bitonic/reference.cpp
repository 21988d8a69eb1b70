#include "workloads/reference.hpp"

#include <algorithm>

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  constexpr int kRun = 256;
  Random random;
  auto keys = tabulate<uint32_t>(160 * kRun, [&](int) { return random.next(); });
  folder.write("keys.bin", keys);
  for (auto run = keys.begin(); run != keys.end(); run += kRun) std::sort(run, run + kRun);
  folder.write("sorted.bin", keys);
}

const Reference kReference{"bitonic", compute};

}  // namespace
}  // namespace heddle::workloads
