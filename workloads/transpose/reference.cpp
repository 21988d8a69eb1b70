#include "workloads/reference.hpp"

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  constexpr int kSide = 512;
  folder.write("matrix.bin", tabulate<float>(kSide * kSide, [](int i) { return i; }));
  folder.write("transposed.bin",
               tabulate<float>(kSide * kSide, [](int i) { return i % kSide * kSide + i / kSide; }));
}

const Reference kReference{"transpose", compute};

}  // namespace
}  // namespace heddle::workloads
