// Adaptive bypassing by PC (Tian et al., GPGPU 2015). A load whose lines keep being evicted unused
// stops taking room. A few of its lines are still kept, in case it changes its ways.
#include <array>
#include <heddle/cache.hpp>

namespace heddle {
namespace {

const IntegerParameter kThreshold{"dead_lines.threshold",
                                  8,
                                  {1, 15},
                                  "evictions",
                                  "Unused lines in a row, after which their load bypasses L1"};

class DeadLines final : public BypassPolicy {
 public:
  DeadLines() {
    on<event::LaunchStart>([this](const auto& /*launch*/) { loads_ = {}; });
    on<event::Eviction>([this](const event::Eviction& eviction) {
      if (eviction.owner.kind != CacheAccess::Kind::load) return;
      Load& load = entry_of(eviction.owner);
      load.dead = eviction.was_reused ? 0 : std::min(load.dead + 1, threshold_);
    });
  }

  bool bypasses(const CacheAccess& access, bool /*must_wait*/) override {
    Load& load = entry_of(access);
    return load.dead == threshold_ && ++load.misses % kSamplePeriod != 0;
  }

  uint64_t storage_bits() const override {
    // Two counts for each load. Each line has its load's number and a bit for reuse.
    return loads_.size() * (4 + 5) + uint64_t{7 + 1} * seat().sets * seat().ways;
  }

 private:
  struct Load {
    unsigned dead = 0;
    unsigned misses = 0;
  };
  static constexpr unsigned kSamplePeriod = 32;

  Load& entry_of(const CacheAccess& access) { return loads_[access.who.pc % loads_.size()]; }

  const unsigned threshold_ = config()[kThreshold];
  std::array<Load, 128> loads_{};
};

const Registry<BypassPolicy>::Add<DeadLines> kDeadLines{
    "dead_lines", "Loads whose lines are evicted without being used again"};

}  // namespace
}  // namespace heddle
