// The causes to which a lost issue slot is charged. stall_account.cpp says what each means.
#pragma once

#include <cstdint>
#include <string_view>

namespace heddle {

enum class Stall : uint8_t {
  // A ready warp finds its unit busy.
  memory_busy,
  shuffle_busy,
  execution_busy,
  // A latency.
  memory_dependency,
  shuffle_dependency,
  execution_dependency,
  fence,
  branch,
  instruction_fetch,
  sleep,
  // Other warps, or the end of its own.
  collective_wait,
  barrier,
  drain,
  // These hold no stream.
  register_banks,
  throttled,
  no_warp,
};
inline constexpr unsigned kStallCount = static_cast<unsigned>(Stall::no_warp) + 1;

constexpr bool is_busy_unit(Stall stall) { return stall <= Stall::execution_busy; }

/// A count of the streams that are ready, and of those that are about to be.
struct Census {
  unsigned ready = 0;
  unsigned for_memory = 0;  ///< These two are among the ready ones.
  unsigned for_shuffle = 0;
  unsigned dependent = 0;  ///< On arithmetic.
};

/// The cause's name under issue_slots.stalls. It ends in a null.
std::string_view name(Stall stall);

}  // namespace heddle
