#include "workloads/reference.hpp"

#include <numeric>

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  Random random;
  const auto values = tabulate<int>(1 << 20, [&](int) { return random.next() >> 24; });
  folder.write("values.bin", values);
  folder.write("total.bin", std::vector{std::accumulate(values.begin(), values.end(), 0)});
}

const Reference kReference{"reduction", compute};

}  // namespace
}  // namespace heddle::workloads
