// A full crossbar: each of its outputs can read any lane, so no pattern conflicts. The warp's
// results come out shuffle.lanes at a time.
#include <heddle/shuffle.hpp>

namespace heddle {
namespace {

class Crossbar final : public ShuffleTopology {
 public:
  using ShuffleTopology::ShuffleTopology;

  unsigned passes(const LanePattern& /*pattern*/) const override { return size_.beats(); }
  uint64_t crosspoints() const override { return uint64_t{size_.width} * size_.lanes; }
};

const Registry<ShuffleTopology>::Add<Crossbar> kCrossbar{
    "crossbar", "Any lane to any lane, shuffle.lanes results a cycle"};

}  // namespace
}  // namespace heddle
