// Two rings that turn in opposite directions, one lane a pass. Every reader takes its word off the
// ring that brings it sooner.
#include <algorithm>
#include <heddle/shuffle.hpp>

namespace heddle {
namespace {

class Ring final : public ShuffleTopology {
 public:
  using ShuffleTopology::ShuffleTopology;

  unsigned passes(const LanePattern& pattern) const override {
    unsigned farthest = 1;
    for (const unsigned lane : pattern.readers) {
      const unsigned upwards = (lane - pattern.sources[lane]) % size_.width;
      farthest = std::max(farthest, std::min(upwards, size_.width - upwards));
    }
    return farthest * size_.beats();
  }

  /// A stop chooses among its two neighbours and itself.
  uint64_t crosspoints() const override { return uint64_t{3} * size_.lanes; }
};

const Registry<ShuffleTopology>::Add<Ring> kRing{"ring",
                                                 "Words move one lane a pass, in both directions"};

}  // namespace
}  // namespace heddle
