// Static re-reference interval prediction with two bits (Jaleel et al., ISCA 2010). A line must be
// used twice to outlast a scan.
#include <algorithm>

#include "modules/memory/cache/replacement_policy.hpp"

namespace heddle {
namespace {

class Srrip final : public ReplacementPolicy {
 public:
  Rank on_insert() override { return kDistant - 1; }
  Rank on_hit(Rank /*rank*/) override { return 0; }

  unsigned victim(std::span<Rank> set) override {
    const auto farthest = std::max_element(set.begin(), set.end());
    const Rank ageing = kDistant - *farthest;
    for (Rank& rank : set) rank += ageing;
    return farthest - set.begin();
  }

 private:
  static constexpr Rank kDistant = 3;
};

const Registry<ReplacementPolicy>::Add<Srrip> kSrrip{
    "srrip", "Re-reference interval prediction: lines used once go first"};

}  // namespace
}  // namespace heddle
