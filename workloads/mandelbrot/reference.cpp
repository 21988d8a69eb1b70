#include "workloads/reference.hpp"

#include <cmath>

namespace heddle::workloads {
namespace {

constexpr int kSide = 256;

int escape_time(int point) {
  const int row = point / kSide;
  const float cx = static_cast<float>(point % kSide) * 2.5F / kSide - 2;
  const float cy = static_cast<float>(row) * 2.5F / kSide - 1.25F;
  float x = 0;
  float y = 0;
  int step = 0;
  for (; step < 64 && std::fma(x, x, y * y) <= 4; ++step) {
    const float next_x = std::fma(x, x, std::fma(-y, y, cx));
    y = std::fma(2 * x, y, cy);
    x = next_x;
  }
  return step;
}

void compute(const Folder& folder) {
  folder.write("steps.bin", tabulate<int>(kSide * kSide, escape_time));
}

const Reference kReference{"mandelbrot", compute};

}  // namespace
}  // namespace heddle::workloads
