// No network of its own: the warp stores its words to a scratch row of shared memory, and loads
// them back. Lane l's word is in bank l mod shuffle.lanes, and different words of one bank
// conflict. The kernel's own shared accesses do not compete with these.
#include <algorithm>
#include <array>
#include <heddle/shuffle.hpp>

namespace heddle {
namespace {

class ThroughSharedMemory final : public ShuffleTopology {
 public:
  using ShuffleTopology::ShuffleTopology;

  unsigned passes(const LanePattern& pattern) const override {
    std::array<LaneMask, kMaxLanes> words{};  // By bank.
    unsigned load_passes = 1;
    for (const unsigned lane : pattern.readers) {
      LaneMask& bank = words[pattern.sources[lane] % size_.lanes];
      bank |= LaneMask::only(pattern.sources[lane]);
      load_passes = std::max(load_passes, bank.count());
    }
    return size_.beats() + load_passes;
  }

  unsigned trips() const override { return 2; }
  uint64_t crosspoints() const override { return 0; }
};

const Registry<ShuffleTopology>::Add<ThroughSharedMemory> kSharedMemory{
    "shared_memory", "A store and a load, each taking latency.shuffle, with bank conflicts"};

}  // namespace
}  // namespace heddle
