#include <heddle/cache.hpp>
#include <random>

namespace heddle {
namespace {

class Random final : public ReplacementPolicy {
 public:
  Rank on_insert() override { return 0; }
  unsigned victim(std::span<Rank> set) override { return generator_() % set.size(); }
  bool is_blind() const override { return true; }

 private:
  std::minstd_rand generator_;  ///< The standard fixes its sequence, so runs repeat.
};

const Registry<ReplacementPolicy>::Add<Random> kRandom{"random", "Any line, from a fixed seed"};

}  // namespace
}  // namespace heddle
