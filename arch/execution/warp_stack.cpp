#include "arch/execution/warp_stack.hpp"

#include "arch/execution/observer.hpp"
#include "arch/state/grid.hpp"

namespace heddle {
namespace {

/// Tells the launch's observers of one warp's pushes and pops.
class ObservedStack final : public StackListener {
 public:
  explicit ObservedStack(const Warp& warp) : warp_(warp) {}

  void pushed(const StackEntry& entry) override {
    for (Observer* observer : warp_.grid->observers) observer->pushed(warp_, entry);
  }
  void popped(const StackEntry& entry) override {
    for (Observer* observer : warp_.grid->observers) observer->popped(warp_, entry);
  }

 private:
  const Warp& warp_;
};

}  // namespace

void WarpStack::adopt(Warp& warp) {
  if (!policy_) {
    const Config& config = warp.grid->environment.config;
    policy_ = Registry<Reconvergence>::create(config[kReconvergencePolicy], config);
  }
  listener_ = warp.grid->observers.empty() ? nullptr : std::make_unique<ObservedStack>(warp);
  policy_->listen(listener_.get());
  policy_->start(warp.live);
  warp.reconvergence = policy_.get();
  warp.path = policy_->select();
}

}  // namespace heddle
