#include "workloads/reference.hpp"

#include <array>
#include <cmath>

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  constexpr int kBodies = 1024;
  Random random;
  // Three coordinates and a mass for each body.
  const auto bodies =
      tabulate<float>(4 * kBodies, [&](int) { return (random.next() >> 16) / 65536.0; });
  const auto acceleration = [&](int index) {
    const int me = index % kBodies;
    double sum = 0;
    for (int other = 0; other < kBodies; ++other) {
      std::array<double, 3> way{};
      for (int axis = 0; axis < 3; ++axis)
        way[axis] = bodies[4 * other + axis] - bodies[4 * me + axis];
      const double square = way[0] * way[0] + way[1] * way[1] + way[2] * way[2] + 0.01;
      sum += bodies[4 * other + 3] * way[index / kBodies] / (square * std::sqrt(square));
    }
    return sum;
  };
  folder.write("bodies.bin", bodies);
  folder.write("accelerations.bin", tabulate<float>(3 * kBodies, acceleration));
}

const Reference kReference{"nbody", compute};

}  // namespace
}  // namespace heddle::workloads
