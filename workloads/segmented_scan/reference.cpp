#include "workloads/reference.hpp"

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  constexpr int kBlock = 256;
  constexpr int kCount = 512 * kBlock;
  Random random;
  auto values = tabulate<int>(kCount, [&](int) { return random.next() >> 24; });
  const auto is_head =
      tabulate<uint8_t>(kCount, [&](int) { return (random.next() >> 16) % 40 == 0; });
  folder.write("values.bin", values);
  folder.write("is_head.bin", is_head);
  for (int i = 0; i < kCount; ++i) {
    if (i % kBlock != 0 && is_head[i] == 0) values[i] += values[i - 1];
  }
  folder.write("sums.bin", values);
}

const Reference kReference{"segmented_scan", compute};

}  // namespace
}  // namespace heddle::workloads
