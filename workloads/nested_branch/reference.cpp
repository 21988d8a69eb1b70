#include "workloads/reference.hpp"

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  // The places that each quarter of the warp visits after place 0.
  constexpr int32_t kPlaces[4][3] = {{1, 2, 7}, {1, 3, 7}, {4, 5, 7}, {4, 6, 7}};
  std::vector<int32_t> visits(8 * 32);
  for (int thread = 0; thread < 32; ++thread) {
    visits[thread] = 1;
    for (const int32_t place : kPlaces[thread / 8]) visits[place * 32 + thread] = 1;
  }
  folder.write("visits.bin", visits);
}

const Reference kReference{"nested_branch", compute};

}  // namespace
}  // namespace heddle::workloads
