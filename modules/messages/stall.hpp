// What can hold a warp, and so the causes to which a lost issue slot is charged.
#pragma once

#include <cstdint>
#include <string_view>

#include "arch/program/operation.hpp"
#include "support/statistics.hpp"

namespace heddle {

enum class Stall : uint8_t {
  memory_busy,
  shuffle_busy,
  execution_busy,
  memory_dependency,
  shuffle_dependency,
  execution_dependency,
  fence,
  bulk_copy,
  wgmma,
  branch,
  instruction_fetch,
  sleep,
  collective_wait,
  barrier,
  drain,
  register_banks,
  throttled,
  compaction,
  no_warp,
};
inline constexpr unsigned kStallCount = 19;

/// What a ready warp is charged to when it finds the pipe full.
constexpr Stall busy(Pipe pipe) {
  if (pipe == Pipe::memory) return Stall::memory_busy;
  return pipe == Pipe::shuffle ? Stall::shuffle_busy : Stall::execution_busy;
}

/// What a wait for a result of the pipe is charged to.
constexpr Stall dependency_on(Pipe pipe) {
  if (pipe == Pipe::memory) return Stall::memory_dependency;
  return pipe == Pipe::shuffle ? Stall::shuffle_dependency : Stall::execution_dependency;
}

/// What a wait for a warp's earlier operations as a whole is charged to.
constexpr Stall order_of(Grouping grouping) {
  if (grouping == Grouping::products) return Stall::wgmma;
  return grouping == Grouping::bulk_copies ? Stall::bulk_copy : Stall::fence;
}

constexpr bool is_order(Stall stall) { return stall >= Stall::fence && stall <= Stall::wgmma; }

constexpr bool is_dependency(Stall stall) {
  return stall == Stall::memory_dependency || stall == Stall::shuffle_dependency ||
         stall == Stall::execution_dependency;
}

/// The counter of the slots that are lost to the cause. Its help says what the cause means.
CounterInfo counter_of(Stall stall);
/// How the names of all counters of lost slots begin.
inline constexpr std::string_view kStallPrefix = "issue_slots.stalls.";
/// The rest of the name. It ends in a null.
std::string_view name(Stall stall);

}  // namespace heddle
