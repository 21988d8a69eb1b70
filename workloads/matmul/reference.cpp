#include "workloads/reference.hpp"

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  constexpr int kN = 256;
  // Small integers, so every sum is exact in any order.
  const auto a = tabulate<float>(kN * kN, [](int i) { return i % 13 - 6; });
  const auto b = tabulate<float>(kN * kN, [](int i) { return i % 11 - 5; });
  std::vector<float> c(a.size());
  for (int row = 0; row < kN; ++row) {
    for (int k = 0; k < kN; ++k) {
      for (int column = 0; column < kN; ++column)
        c[row * kN + column] += a[row * kN + k] * b[k * kN + column];
    }
  }
  folder.write("a.bin", a);
  folder.write("b.bin", b);
  folder.write("c.bin", c);
}

const Reference kReference{"matmul", compute};

}  // namespace
}  // namespace heddle::workloads
