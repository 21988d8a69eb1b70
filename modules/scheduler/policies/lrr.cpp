// Loose round robin: the next ready warp after the one that issued last.
#include "modules/scheduler/policy.hpp"

namespace heddle {
namespace {

class LooseRoundRobin final : public WarpScheduler {
 public:
  unsigned pick(const SchedulerView& view) override {
    const unsigned slot = view.ready.round_robin(next_);
    next_ = slot + 1;
    return slot;
  }

 private:
  unsigned next_ = 0;
};

const Registry<WarpScheduler>::Add<LooseRoundRobin> kLrr{"lrr", "Loose round robin"};

}  // namespace
}  // namespace heddle
