// Policies that stamp each line with a time, and evict the one with the oldest stamp.
#include "modules/memory/cache/replacement_policy.hpp"

namespace heddle {
namespace {

class FirstInFirstOut : public ReplacementPolicy {
 public:
  Rank on_insert() override { return ++clock_; }

  unsigned victim(std::span<Rank> set) override {
    // Ages, unlike stamps, stay in order when the clock wraps round.
    unsigned oldest = 0;
    Rank greatest_age = 0;
    for (unsigned way = 0; way < set.size(); ++way) {
      const Rank age = clock_ - set[way];
      oldest = age > greatest_age ? way : oldest;
      greatest_age = age > greatest_age ? age : greatest_age;
    }
    return oldest;
  }

 private:
  Rank clock_ = 0;
};

class LeastRecentlyUsed final : public FirstInFirstOut {
 public:
  Rank on_hit(Rank /*rank*/) override { return on_insert(); }
};

const Registry<ReplacementPolicy>::Add<FirstInFirstOut> kFifo{"fifo", "First in, first out"};
const Registry<ReplacementPolicy>::Add<LeastRecentlyUsed> kLru{"lru", "Least recently used"};

}  // namespace
}  // namespace heddle
