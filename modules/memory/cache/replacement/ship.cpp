// Signature-based hit prediction, by PC (Wu et al., MICRO 2011). A table learns whether the lines
// that an instruction brings in are used again. If not, they come in as the next to go.
#include <heddle/cache.hpp>
#include <vector>

namespace heddle {
namespace {

const IntegerParameter kSignatureBits{
    "ship.signature_bits", 14, {1, 20}, "bits", "Of a PC, the low bits that index the predictor"};

/// A rank is the signature, then a bit for reuse, then two bits of prediction.
class Ship final : public ReplacementPolicy {
 public:
  Rank on_insert() override {
    const Rank signature = access().who.pc % reuse_.size();
    const bool is_dead = reuse_[signature] == 0;
    if (is_dead) ++dead_insertions_;
    return signature << kSignatureShift | (is_dead ? kDistant : kDistant - 1);
  }

  Rank on_hit(Rank rank) override {
    if (uint8_t& count = reuse_[rank >> kSignatureShift]; count < kSaturated) ++count;
    return (rank & ~kDistant) | kReused;
  }

  unsigned victim(std::span<Rank> set) override {
    const unsigned way = most_distant(set, kDistant);
    uint8_t& count = reuse_[set[way] >> kSignatureShift];
    if ((set[way] & kReused) == 0 && count > 0) --count;
    return way;
  }

  uint64_t storage_bits() const override {
    return (config()[kSignatureBits] + kSignatureShift) * seat().sets * seat().ways +
           3 * reuse_.size();
  }

 private:
  static constexpr Rank kDistant = 3;
  static constexpr Rank kReused = 4;
  static constexpr unsigned kSignatureShift = 3;
  static constexpr uint8_t kSaturated = 7;

  std::vector<uint8_t> reuse_ = std::vector<uint8_t>(size_t{1} << config()[kSignatureBits], 1);
  PolicyCounter dead_insertions_{"ship.dead_insertions", "lines",
                                 "Lines that were predicted not to be used again"};
};

const Registry<ReplacementPolicy>::Add<Ship> kShip{
    "ship", "srrip, but lines of instructions whose lines are not used again go first"};

}  // namespace
}  // namespace heddle
