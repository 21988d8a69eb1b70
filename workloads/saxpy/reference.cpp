#include "workloads/reference.hpp"

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  constexpr int kN = 1 << 20;
  const auto x = tabulate<float>(kN, [](int i) { return i % 1000; });
  const auto y = tabulate<float>(kN, [](int i) { return i % 7; });
  folder.write("x.bin", x);
  folder.write("y.bin", y);
  folder.write("result.bin", tabulate<float>(kN, [&](int i) { return 2 * x[i] + y[i]; }));
}

const Reference kReference{"saxpy", compute};

}  // namespace
}  // namespace heddle::workloads
