#include "workloads/reference.hpp"

namespace heddle::workloads {
namespace {

uint32_t walk(uint32_t photon) {
  constexpr int kSteps = 12;
  Random random(photon * photon * 2654435761U);
  const auto next = [&] { return random.next() >> 8; };
  uint32_t place = 0;
  for (int step = 0; step < kSteps; ++step) {
    const uint32_t event = next() >> 20;
    if (event == 0) break;
    for (int i = 0; i < 6; ++i) {
      const uint32_t chance = next();
      place = event < 10 ? place + chance % 1021 * (place % 7 + 1)
                         : place ^ ((place >> 3) + chance / 11);
    }
  }
  return place;
}

const Reference kReference{"photons", [](const Folder& folder) {
                             folder.write("places.bin", tabulate<uint32_t>(1 << 14, walk));
                           }};

}  // namespace
}  // namespace heddle::workloads
