#include "workloads/reference.hpp"

#include <cmath>

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  constexpr int kRows = 512;
  constexpr int kLength = 500;
  Random random;
  const auto scores =
      tabulate<float>(kRows * kLength, [&](int) { return (random.next() >> 20) / 256.0 - 8; });
  std::vector<double> totals(kRows);
  for (int i = 0; i < kRows * kLength; ++i) totals[i / kLength] += std::exp(double{scores[i]});
  folder.write("scores.bin", scores);
  folder.write("probabilities.bin", tabulate<float>(kRows * kLength, [&](int i) {
                 return std::exp(double{scores[i]}) / totals[i / kLength];
               }));
}

const Reference kReference{"softmax", compute};

}  // namespace
}  // namespace heddle::workloads
