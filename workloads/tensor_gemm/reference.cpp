#include "workloads/reference.hpp"

#include <array>
#include <numeric>

namespace heddle::workloads {
namespace {

constexpr int kSide = 384;
constexpr int kCount = kSide * kSide;

/// The numbers from -3 to 4 as halves. Their sums are exact, so every GPU gives the same product.
std::vector<uint16_t> as_halves(const std::vector<int>& values) {
  constexpr std::array kHalves = {0xc200, 0xc000, 0xbc00, 0x0000, 0x3c00, 0x4000, 0x4200, 0x4400};
  return tabulate<uint16_t>(kCount, [&](int i) { return kHalves[values[i] + 3]; });
}

void compute(const Folder& folder) {
  Random random;
  const auto small = [&](int) { return static_cast<int>(random.next() >> 29) - 3; };
  const auto rows = tabulate<int>(kCount, small);
  const auto columns = tabulate<int>(kCount, small);
  folder.write("a.bin", as_halves(rows));
  folder.write("b.bin", as_halves(columns));
  folder.write("c.bin", tabulate<float>(kCount, [&](int i) {
                 const auto row = rows.begin() + i / kSide * kSide;
                 return std::inner_product(row, row + kSide, columns.begin() + i % kSide * kSide,
                                           0);
               }));
}

const Reference kReference{"tensor_gemm", compute};

}  // namespace
}  // namespace heddle::workloads
