#include "arch/lowering/passes/register_budget.hpp"

#include <algorithm>
#include <heddle/bits.hpp>

#include "arch/lowering/allocator.hpp"
#include "arch/lowering/optimize.hpp"
#include "arch/lowering/register_bounds.hpp"
#include "arch/program/register_limits.hpp"

namespace heddle::lowering {
namespace {

const IntegerParameter kRegisterBudget{
    "lowering.register_budget",
    32,
    {0, 1024},
    "registers",
    "Registers that any thread may use to hoist loads; the most that still allow full occupancy"};

/// ptxas raises any lower limit to this.
constexpr uint64_t kLeastCap = 24;
/// Spilling itself needs some, however many are reserved.
constexpr uint64_t kFewestUsable = 8;

/// The most registers that cost no more occupancy than `count` do, where threads come in `groups`.
uint64_t top_of_step(uint64_t count, uint64_t group) {
  const uint64_t groups = kUsualRegistersPerSm / round_up(count, kRegisterStep) / group;
  return std::max(round_up(count, kRegisterStep),
                  groups == 0 ? 0 : share_of(kUsualRegistersPerSm, groups * group));
}

}  // namespace

int registers_needed(const Routine& routine) {
  return static_cast<int>(allocate_registers(routine, Unwritten::anything).counts[0]);
}

int register_cap(const Routine& routine, const Config& config) {
  const uint64_t cap = std::max(most_registers(routine, config), kLeastCap);
  return static_cast<int>(cap - std::min(cap - kFewestUsable, config[kReservedRegisters]));
}

int free_registers(const Routine& routine, const Config& config) {
  const int budget =
      static_cast<int>(config[kRegisterBudget]) - static_cast<int>(config[kReservedRegisters]);
  return std::clamp(budget, 0, register_cap(routine, config));
}

RegisterTargets register_targets(const Routine& routine, int needed, const Config& config) {
  const ptx::Function& function = routine.function();
  const int cap = std::max(register_cap(routine, config), needed);
  const std::optional<uint64_t> threads = block_bound(function);
  const uint64_t group = threads ? round_up(*threads, 32) : kThreadStep;
  const uint64_t reserved = config[kReservedRegisters];
  const uint64_t count = needed + reserved;
  const bool is_large = count > config[kRegisterBudget];
  const uint64_t usual = is_large ? top_of_step(count, group) : config[kRegisterBudget];
  const auto capped = [&](uint64_t target) {
    return std::min(static_cast<int>(target - reserved), cap);
  };
  if (threads && function.min_blocks) return {capped(usual), cap};
  return {capped(usual), capped(is_large ? top_of_step(usual + 1, group) : usual)};
}

}  // namespace heddle::lowering
