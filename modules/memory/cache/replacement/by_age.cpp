// Policies that stamp each line with a time, and evict the one with the oldest stamp.
#include <bit>
#include <heddle/cache.hpp>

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

  bool is_blind() const override { return true; }
  /// Hardware needs only to point at the next way of each set.
  uint64_t storage_bits() const override {
    return uint64_t{seat().sets} * std::bit_width(seat().ways - 1);
  }

 private:
  Rank clock_ = 0;
};

class LeastRecentlyUsed final : public FirstInFirstOut {
 public:
  Rank on_hit(Rank /*rank*/) override { return on_insert(); }

  /// Each line has its place in its set's order.
  uint64_t storage_bits() const override { return seat().ways * FirstInFirstOut::storage_bits(); }
};

const Registry<ReplacementPolicy>::Add<FirstInFirstOut> kFifo{"fifo", "First in, first out"};
const Registry<ReplacementPolicy>::Add<LeastRecentlyUsed> kLru{"lru", "Least recently used"};

}  // namespace
}  // namespace heddle
