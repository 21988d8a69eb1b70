// Dynamic re-reference interval prediction (Jaleel et al., ISCA 2010). Static RRIP resists scans,
// and bimodal RRIP, which keeps few new lines, resists thrashing. A few sets always use one or the
// other, and the rest follow whichever misses less.
#include <heddle/cache.hpp>

namespace heddle {
namespace {

const IntegerParameter kPeriod{"drrip.period",
                               16,
                               {2, 1 << 20},
                               "sets",
                               "Of every so many sets, the first is static and the second bimodal"};

class Drrip final : public ReplacementPolicy {
 public:
  Rank on_insert() override {
    if (access().kind == CacheAccess::Kind::host_copy) return kLong;
    const unsigned role = access().set % period_;
    if (role == 0 && selector_ < kSelectorTop) ++selector_;
    if (role == 1 && selector_ > 0) --selector_;
    if (role == 0 || (role != 1 && selector_ <= kSelectorTop / 2)) return kLong;
    ++bimodal_insertions_;
    return ++throttle_ % kBimodalPeriod == 0 ? kLong : kDistant;
  }
  Rank on_hit(Rank /*rank*/) override { return 0; }
  unsigned victim(std::span<Rank> set) override { return most_distant(set, kDistant); }

  /// Two bits a line, the selector and the throttle.
  uint64_t storage_bits() const override {
    return uint64_t{2} * seat().sets * seat().ways + 10 + 5;
  }

 private:
  static constexpr Rank kLong = 2;
  static constexpr Rank kDistant = 3;
  static constexpr unsigned kSelectorTop = 1023;
  static constexpr unsigned kBimodalPeriod = 32;

  const unsigned period_ = config()[kPeriod];
  unsigned selector_ = kSelectorTop / 2;  ///< High when the static sets miss more.
  unsigned throttle_ = 0;
  PolicyCounter bimodal_insertions_{"drrip.bimodal_insertions", "lines",
                                    "Lines that came in under the bimodal policy"};
};

const Registry<ReplacementPolicy>::Add<Drrip> kDrrip{
    "drrip", "srrip, or a bimodal form that resists thrashing, by set dueling"};

}  // namespace
}  // namespace heddle
