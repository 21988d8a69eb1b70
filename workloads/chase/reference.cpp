#include "workloads/reference.hpp"

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  constexpr int kLines = 8192;
  constexpr int kHops = 1024;
  const auto next = tabulate<uint32_t>(
      kLines * 32, [](int i) { return (i / 32 * 2053 + 1237) % kLines * 32 + i % 32; });
  const auto follow = [&](uint32_t position) {
    for (int hop = 0; hop < kHops; ++hop) position = next[position];
    return position;
  };
  folder.write("next.bin", next);
  folder.write("ends.bin", tabulate<uint32_t>(32, follow));
}

const Reference kReference{"chase", compute};

}  // namespace
}  // namespace heddle::workloads
