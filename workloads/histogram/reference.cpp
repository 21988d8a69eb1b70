#include "workloads/reference.hpp"

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  Random random;
  const auto data = tabulate<uint8_t>(1 << 19, [&](int) { return random.next() >> 24; });
  std::vector<uint32_t> bins(256);
  for (const uint8_t value : data) ++bins[value];
  folder.write("data.bin", data);
  folder.write("bins.bin", bins);
}

const Reference kReference{"histogram", compute};

}  // namespace
}  // namespace heddle::workloads
