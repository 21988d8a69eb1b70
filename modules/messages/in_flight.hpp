// An operation on its way from issue to write-back. Its values were computed at issue, but for a
// late effect.
#pragma once

#include <cstdint>

#include "arch/program/operation.hpp"
#include "arch/state/footprint.hpp"
#include "support/account.hpp"

namespace heddle {

/// The farthest place that served a memory access. Later ones are farther.
enum class DataSource : uint8_t { shared, constant, l1, l2, dram, cluster, mbarrier };
inline constexpr unsigned kDataSourceCount = 7;

/// A unit hands the message on unchanged, except where a field says otherwise. Every operation
/// that enters a unit comes back, stores too: that is how fences and exits know to wait.
struct InFlight {
  const Operation* operation = nullptr;
  /// On the memory and shuffle pipes. The unit may read it only in the tick in which it pops the
  /// message, or before.
  const Footprint* footprint = nullptr;
  LateEffect* late = nullptr;
  uint16_t warp = 0;        ///< The warp's slot in its scheduler.
  uint16_t copy_group = 0;  ///< For an asynchronous operation, the group that it belongs to.
  uint8_t scheduler = 0;    ///< Within the SM.
  uint8_t path : 1 = 0;     ///< Which of the warp's two issuing paths, under a policy that has two.
  /// Cycles of the operation's latency that reading its own operands has already taken.
  uint8_t head_start : 7 = 0;
  DataSource source = DataSource::shared;  ///< The memory pipe notes any that is farther.
  Account account{};
};

/// The delay to push a result with, so that an operation that a unit accepts in its issue cycle
/// lets a dependent one issue `latency` cycles later. Write-back takes the last of those cycles.
inline Cycle result_delay(Cycle head_start, Cycle latency) {
  return latency > 1 + head_start ? latency - 1 - head_start : 0;
}
inline Cycle result_delay(const InFlight& message, Cycle latency) {
  return result_delay(message.head_start, latency);
}

}  // namespace heddle
