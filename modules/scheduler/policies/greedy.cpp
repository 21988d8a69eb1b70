// Stay with one warp until it stalls, then take the oldest, or the youngest (Rogers et al., MICRO
// 2012). Warps drift apart, so fewer of them compete for the cache at once.
#include <heddle/scheduler.hpp>

namespace heddle {
namespace {

template <size_t (ReadyWarps::*kThen)() const>
class Greedy final : public WarpScheduler {
 public:
  size_t pick(const ReadyWarps& ready) override {
    if (ready.slots().has(slot_)) {
      // A new warp in the same slot inherits no favour.
      const size_t last = ready.index_of(slot_);
      if (ready.arrival(last) == warp_) return last;
    }
    const size_t next = (ready.*kThen)();
    slot_ = ready.slot(next);
    warp_ = ready.arrival(next);
    return next;
  }

 private:
  unsigned slot_ = 0;
  uint64_t warp_ = UINT64_MAX;
};

const Registry<WarpScheduler>::Add<Greedy<&ReadyWarps::oldest>> kGto{"gto", "Greedy, then oldest"};
const Registry<WarpScheduler>::Add<Greedy<&ReadyWarps::youngest>> kGty{"gty",
                                                                       "Greedy, then youngest"};

}  // namespace
}  // namespace heddle
