// A butterfly of log2(width) stages of two-by-two switches that can also copy. Stage k sets bit k
// of a word's position to its reader's, from the highest bit down. Two different words that want
// the same wire conflict, and the higher reader waits for the next pass.
#include <algorithm>
#include <array>
#include <bit>
#include <heddle/shuffle.hpp>

namespace heddle {
namespace {

class Butterfly final : public ShuffleTopology {
 public:
  using ShuffleTopology::ShuffleTopology;

  unsigned passes(const LanePattern& pattern) const override {
    unsigned count = 0;
    for (LaneMask rest = pattern.readers; rest.any(); ++count) rest -= route(rest, pattern.sources);
    return std::max(count, 1U) * size_.beats();
  }

  /// A switch has four.
  uint64_t crosspoints() const override {
    return uint64_t{2} * size_.width * stages() / size_.beats();
  }

 private:
  static constexpr uint8_t kFree = 0xff;
  static constexpr unsigned kMaxStages = 6;

  unsigned stages() const { return std::countr_zero(size_.width); }

  /// The readers that one pass serves.
  LaneMask route(LaneMask readers, std::span<const uint8_t> sources) const {
    std::array<std::array<uint8_t, kMaxLanes>, kMaxStages> carried;  // The source on each wire.
    for (auto& stage : carried) stage.fill(kFree);
    LaneMask served;
    for (const unsigned reader : readers) {
      const uint8_t source = sources[reader];
      const auto wire = [&](unsigned bit) -> uint8_t& {
        return carried[bit][(reader & ~low_bits(bit)) | (source & low_bits(bit))];
      };
      bool fits = true;
      for (unsigned bit = 0; bit < stages(); ++bit)
        fits &= wire(bit) == kFree || wire(bit) == source;
      if (!fits) continue;
      for (unsigned bit = 0; bit < stages(); ++bit) wire(bit) = source;
      served |= LaneMask::only(reader);
    }
    return served;
  }
};

const Registry<ShuffleTopology>::Add<Butterfly> kButterfly{
    "butterfly", "A multistage network; words that want the same wire cost more passes"};

}  // namespace
}  // namespace heddle
