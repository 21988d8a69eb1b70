#include "workloads/reference.hpp"

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  constexpr int kRows = 1 << 16;
  const auto x = tabulate<float>(kRows, [](int i) { return i % 17; });
  std::vector<int32_t> row_start{0};
  std::vector<int32_t> columns;
  std::vector<float> values;
  std::vector<float> y(kRows);
  Random random;
  const auto below = [&](int bound) { return static_cast<int>(random.next() >> 16) % bound; };
  for (float& sum : y) {
    for (int entries = 1 + below(15); entries > 0; --entries) {
      columns.push_back(below(kRows));
      values.push_back(static_cast<float>(below(9)));
      sum += values.back() * x[columns.back()];
    }
    row_start.push_back(static_cast<int32_t>(columns.size()));
  }
  folder.write("row_start.bin", row_start);
  folder.write("columns.bin", columns);
  folder.write("values.bin", values);
  folder.write("x.bin", x);
  folder.write("y.bin", y);
}

const Reference kReference{"spmv", compute};

}  // namespace
}  // namespace heddle::workloads
