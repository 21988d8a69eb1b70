#include "workloads/reference.hpp"

namespace heddle::workloads {
namespace {

void compute(const Folder& folder) {
  const auto value = [](int lane) { return lane + 1; };
  // A lane with no lane two below it keeps its own value.
  const auto shifted = [&](int lane) { return value(lane < 2 ? lane : lane - 2); };
  folder.write("shifted.bin", tabulate<int32_t>(32, shifted));
  folder.write("masked.bin",
               tabulate<int32_t>(32, [&](int lane) { return lane < 16 ? shifted(lane) : 0; }));
  folder.write("sums.bin",
               tabulate<int32_t>(32, [](int lane) { return (lane + 1) * (lane + 2) / 2; }));
}

const Reference kReference{"shuffle_up", compute};

}  // namespace
}  // namespace heddle::workloads
