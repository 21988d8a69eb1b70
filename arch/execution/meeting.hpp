// What a block's barriers and its collectives have in common.
#pragma once

#include <functional>
#include <heddle/arena.hpp>
#include <span>
#include <string>

#include "arch/execution/arrival.hpp"
#include "arch/state/footprint.hpp"

namespace heddle {

/// Hears of lanes that may go on, and in its own time calls Executor::resume for them.
class ReleaseListener {
 public:
  virtual ~ReleaseListener() = default;
  /// `footprint` is a collective's, in logical lanes; for a barrier it is null.
  virtual void release(std::span<const Waiter> waiters, const Footprint* footprint) = 0;
};

/// The threads of a block whose exit has not been announced, by logical warp.
struct Roster {
  ArenaVector<LaneMask> lanes;
  unsigned warps = 0;  ///< Those with any lanes.
};

/// Receives lanes that are stuck, and what they wait for in words.
using Explain = std::function<void(const Waiter&, const std::string&)>;

/// Tells the launch's observers, then the listener.
void announce(std::span<const Waiter> waiters, const Footprint* footprint,
              ReleaseListener& listener);

}  // namespace heddle
