// A crossbar of shuffle.lanes inputs and outputs. The warp is cut into groups of that many lanes,
// and a pass joins one group of sources to one group of readers.
#include <algorithm>
#include <array>
#include <heddle/shuffle.hpp>

namespace heddle {
namespace {

class NarrowCrossbar final : public ShuffleTopology {
 public:
  using ShuffleTopology::ShuffleTopology;

  unsigned passes(const LanePattern& pattern) const override {
    std::array<LaneMask, kMaxLanes> source_groups{};  // By group of readers.
    for (const unsigned lane : pattern.readers) {
      source_groups[lane / size_.lanes] |= LaneMask::only(pattern.sources[lane] / size_.lanes);
    }
    unsigned pairs = 0;
    for (const LaneMask groups : source_groups) pairs += groups.count();
    return std::max(pairs, 1U);
  }

  uint64_t crosspoints() const override { return uint64_t{size_.lanes} * size_.lanes; }
};

const Registry<ShuffleTopology>::Add<NarrowCrossbar> kNarrowCrossbar{
    "narrow_crossbar", "A square crossbar of shuffle.lanes; a pass for each pair of lane groups"};

}  // namespace
}  // namespace heddle
