#include "workloads/reference.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

namespace heddle::workloads {
namespace {

constexpr int kN = 10;

bool is_peaceful(const std::array<int, kN>& columns) {
  for (int row = 1; row < kN; ++row) {
    for (int earlier = 0; earlier < row; ++earlier) {
      if (std::abs(columns[row] - columns[earlier]) == row - earlier) return false;
    }
  }
  return true;
}

/// Tries every permutation, and files each solution under its first three columns.
void compute(const Folder& folder) {
  std::vector<int> counts(size_t{kN} * kN * kN);
  std::array<int, kN> columns{};
  std::iota(columns.begin(), columns.end(), 0);
  do {
    if (is_peaceful(columns)) ++counts[columns[0] + kN * (columns[1] + kN * columns[2])];
  } while (std::next_permutation(columns.begin(), columns.end()));
  folder.write("counts.bin", counts);
}

const Reference kReference{"queens", compute};

}  // namespace
}  // namespace heddle::workloads
