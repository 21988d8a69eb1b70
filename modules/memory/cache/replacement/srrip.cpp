// Static re-reference interval prediction with two bits (Jaleel et al., ISCA 2010). A line must be
// used twice to outlast a scan.
#include <heddle/cache.hpp>

namespace heddle {
namespace {

class Srrip final : public ReplacementPolicy {
 public:
  Rank on_insert() override { return kDistant - 1; }
  Rank on_hit(Rank /*rank*/) override { return 0; }
  unsigned victim(std::span<Rank> set) override { return most_distant(set, kDistant); }

  bool is_blind() const override { return true; }
  uint64_t storage_bits() const override { return uint64_t{2} * seat().sets * seat().ways; }

 private:
  static constexpr Rank kDistant = 3;
};

const Registry<ReplacementPolicy>::Add<Srrip> kSrrip{
    "srrip", "Re-reference interval prediction: lines used once go first"};

}  // namespace
}  // namespace heddle
