// Always the ready warp that has been resident longest.
#include "modules/scheduler/policy.hpp"

namespace heddle {
namespace {

class OldestFirst final : public WarpScheduler {
 public:
  unsigned pick(const SchedulerView& view) override { return view.oldest(); }
};

const Registry<WarpScheduler>::Add<OldestFirst> kOldest{"oldest", "Oldest first"};

}  // namespace
}  // namespace heddle
