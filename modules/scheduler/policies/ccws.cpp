// Cache-conscious wavefront scheduling (Rogers, O'Connor and Aamodt, MICRO 2012).
//
// A warp that misses on a line which it brought in itself has lost locality to the others. Its
// score then jumps, and sinks back by one a cycle. Scores are stacked, the highest first, and the
// warps that are pushed above a cutoff may not load. The rest are scheduled greedy, then oldest.
#include <algorithm>
#include <heddle/scheduler.hpp>
#include <vector>

namespace heddle {
namespace {

const IntegerParameter kVictims{
    "ccws.victim_tags", 16, {1, 1024}, "lines", "Evicted lines that each warp remembers"};
const IntegerParameter kBaseScore{
    "ccws.base_score", 100, {1, 65536}, "", "The score of a warp that has lost no locality"};
const IntegerParameter kThrottle{
    "ccws.throttle", 8, {0, 1024}, "", "How strongly lost locality raises a score"};

/// The victim tags and scores of one SM, whose schedulers share an L1.
class Locality final : public Policy {
 public:
  Locality() {
    on<event::LaunchStart>([this](const auto& /*launch*/) { issued_ = losses_ = 0; });
    on<event::WarpStart>([this](const event::WarpStart& start) {
      if (start.who.warp >= warps_.size()) warps_.resize(start.who.warp + 1);
      warps_[start.who.warp] = {.block = start.who.block};
      stack_.push_back(start.who.warp);
    });
    on<event::WarpExit>([this](const event::WarpExit& exit) { std::erase(stack_, exit.who.warp); });
    on<event::Eviction>([this](const event::Eviction& eviction) { remember(eviction.owner); });
    on<event::Miss>([this](const event::Miss& miss) { detect_loss(miss.access); });
  }

  void count_issue() { ++issued_; }
  bool is_calm(Cycle now) const { return now >= calm_at_; }

  bool may_load(unsigned warp, Cycle now) {
    if (std::exchange(stacked_at_, now) != now) restack(now);
    return warps_[warp].may_load;
  }

  /// For each warp a score of 16 bits, and tags of 40. Each line of L1 names its warp.
  uint64_t storage_bits() const override {
    const double warps = config().number("sm.max_threads") / config().number("warp.width");
    const double lines = config().number("l1.size") / kLineBytes;
    return warps * (16 + 40 * victim_tags_) + lines * std::bit_width(uint64_t(warps - 1));
  }

 private:
  struct Scored {
    uint64_t block = 0;
    Cycle base_at = 0;  ///< When its score will have sunk to the base.
    bool may_load = true;
    std::vector<Address> victims{};  ///< The oldest first.
  };

  uint64_t cutoff() const { return stack_.size() * base_; }

  void remember(const CacheAccess& owner) {
    // The slot may have passed to a warp of another block.
    if (owner.who.warp >= warps_.size() || warps_[owner.who.warp].block != owner.who.block) return;
    std::vector<Address>& victims = warps_[owner.who.warp].victims;
    if (victims.size() == victim_tags_) victims.erase(victims.begin());
    victims.push_back(owner.line());
  }

  void detect_loss(const CacheAccess& miss) {
    Scored& warp = warps_[miss.who.warp];
    if (std::erase(warp.victims, miss.line()) == 0) return;
    ++lost_locality_;
    const uint64_t score = ++losses_ * throttle_ * cutoff() / std::max<uint64_t>(issued_, 1);
    warp.base_at = std::max(warp.base_at, miss.cycle + score - std::min(score, base_));
    calm_at_ = std::max(calm_at_, warp.base_at);
  }

  /// Warps of equal score keep their order, which is at first that of their age.
  void restack(Cycle now) {
    const auto score = [&](unsigned warp) {
      return base_ + std::max(warps_[warp].base_at, now) - now;
    };
    if (!std::ranges::is_sorted(stack_, std::greater(), score))
      std::ranges::stable_sort(stack_, std::greater(), score);
    uint64_t height = 0;
    for (const unsigned warp : stack_) {
      warps_[warp].may_load = height < cutoff();
      height += score(warp);
    }
  }

  const uint64_t victim_tags_ = config()[kVictims];
  const uint64_t base_ = config()[kBaseScore];
  const uint64_t throttle_ = config()[kThrottle];
  std::vector<Scored> warps_;    ///< By slot.
  std::vector<unsigned> stack_;  ///< The slots of the resident warps.
  uint64_t issued_ = 0;
  uint64_t losses_ = 0;
  Cycle calm_at_ = 0;
  Cycle stacked_at_ = kNever;
  PolicyCounter lost_locality_{"ccws.lost_locality", "misses",
                               "Misses on a line that the same warp had brought in"};
};

class CacheConscious final : public WarpScheduler {
 public:
  size_t pick(const ReadyWarps& ready) override {
    size_t best = kDecline;
    for (size_t index = 0; index < ready.size(); ++index) {
      if (best != kDecline && priority(ready, best) <= priority(ready, index)) continue;
      if (may_issue(ready, index)) best = index;
    }
    if (best == kDecline) {
      ++declined_;
    } else {
      last_ = ready.arrival(best);
      locality_.count_issue();
    }
    return best;
  }

 private:
  /// The lowest goes first.
  uint64_t priority(const ReadyWarps& ready, size_t index) const {
    return ready.arrival(index) == last_ ? 0 : 1 + ready.arrival(index);
  }

  bool may_issue(const ReadyWarps& ready, size_t index) {
    return locality_.is_calm(ready.cycle()) || !ready.operation(index).reads_l1 ||
           locality_.may_load(ready.who(index).warp, ready.cycle());
  }

  Locality& locality_ = shared<Locality>();
  uint64_t last_ = UINT64_MAX;  ///< The arrival of the warp that issued last.
  PolicyCounter declined_{"ccws.declined", "slots", "Slots left empty to keep loads out of L1"};
};

const AddScheduler<CacheConscious> kCacheConscious{
    "ccws", "Greedy, then oldest, but warps that lose their lines in L1 hold back others' loads"};

}  // namespace
}  // namespace heddle
