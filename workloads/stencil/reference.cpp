#include "workloads/reference.hpp"

#include <algorithm>

namespace heddle::workloads {
namespace {

constexpr int kSide = 256;

/// The inputs are small integers and the weights are powers of two, so nothing is rounded.
std::vector<float> diffuse(const std::vector<float>& heat) {
  const auto at = [&](int y, int x) {
    return heat[std::clamp(y, 0, kSide - 1) * kSide + std::clamp(x, 0, kSide - 1)];
  };
  return tabulate<float>(kSide * kSide, [&](int i) {
    const int y = i / kSide;
    const int x = i % kSide;
    return at(y, x) / 2 + (at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1)) / 8;
  });
}

void compute(const Folder& folder) {
  Random random;
  const auto heat = tabulate<float>(kSide * kSide, [&](int) { return random.next() >> 22; });
  folder.write("before.bin", heat);
  folder.write("after.bin", diffuse(diffuse(heat)));
}

const Reference kReference{"stencil", compute};

}  // namespace
}  // namespace heddle::workloads
