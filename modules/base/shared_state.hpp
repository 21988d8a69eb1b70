// State that partitions share apart from links: the values in global memory.
#pragma once

#include <functional>

#include "arch/program/types.hpp"

namespace heddle {

/// While partitions run they only read it, and ask for changes that lie in the future.
struct SharedState {
  /// Called while none runs: spokes are about to run cycles from `from` up to `end`. The hubs have
  /// come within a link's latency of `end`.
  std::function<void(Cycle from, Cycle end)> settle;
  /// How soon one spoke can see what another does without a hub between them.
  Cycle reach = kNever;
};

}  // namespace heddle
