#include "workloads/reference.hpp"

#include <algorithm>
#include <array>

namespace heddle::workloads {
namespace {

/// The features are small whole numbers, so every distance is exact.
void compute(const Folder& folder) {
  constexpr int kPoints = 1 << 14;
  constexpr int kFeatures = 32;
  constexpr int kClusters = 3;
  Random random;
  const auto feature = [&](int /*i*/) { return random.next() >> 28; };
  const auto points = tabulate<float>(kPoints * kFeatures, feature);
  const auto centres = tabulate<float>(kClusters * kFeatures, feature);
  const auto nearest = [&](int point) {
    std::array<float, kClusters> distances{};
    for (int i = 0; i < kClusters * kFeatures; ++i) {
      const float difference = points[point * kFeatures + i % kFeatures] - centres[i];
      distances[i / kFeatures] += difference * difference;
    }
    return std::ranges::min_element(distances) - distances.begin();
  };
  folder.write("points.bin", points);
  folder.write("centres.bin", centres);
  folder.write("nearest.bin", tabulate<int32_t>(kPoints, nearest));
}

const Reference kReference{"kmeans", compute};

}  // namespace
}  // namespace heddle::workloads
