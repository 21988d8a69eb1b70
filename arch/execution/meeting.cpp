#include "arch/execution/meeting.hpp"

#include "arch/execution/observer.hpp"
#include "arch/state/grid.hpp"
#include "arch/state/warp.hpp"

namespace heddle {

void announce(std::span<const Waiter> waiters, const Footprint* footprint,
              ReleaseListener& listener) {
  if (waiters.empty()) return;
  for (Observer* observer : waiters[0].warp->grid->observers) {
    observer->met(*waiters[0].operation, waiters);
  }
  listener.release(waiters, footprint);
}

}  // namespace heddle
