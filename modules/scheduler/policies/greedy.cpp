// Stay with one warp until it stalls, then take the oldest, or the youngest (Rogers et al., MICRO
// 2012). Warps drift apart, so fewer of them compete for the cache at once.
#include "modules/scheduler/policy.hpp"

namespace heddle {
namespace {

template <unsigned (SchedulerView::*kThen)() const>
class Greedy final : public WarpScheduler {
 public:
  unsigned pick(const SchedulerView& view) override {
    // A new warp in the same slot inherits no favour.
    if (!view.ready.has(slot_) || view.arrival_order[slot_] != warp_) {
      slot_ = (view.*kThen)();
      warp_ = view.arrival_order[slot_];
    }
    return slot_;
  }

 private:
  unsigned slot_ = 0;
  uint64_t warp_ = UINT64_MAX;
};

const Registry<WarpScheduler>::Add<Greedy<&SchedulerView::oldest>> kGto{"gto",
                                                                        "Greedy, then oldest"};
const Registry<WarpScheduler>::Add<Greedy<&SchedulerView::youngest>> kGty{"gty",
                                                                          "Greedy, then youngest"};

}  // namespace
}  // namespace heddle
