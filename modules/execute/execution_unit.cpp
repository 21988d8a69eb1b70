#include "modules/execute/execution_unit.hpp"

#include <algorithm>
#include <cmath>

#include "arch/state/widths.hpp"
#include "modules/messages/machine.hpp"

namespace heddle {
namespace {

/// Operation::cost counts a tensor operation's multiply-adds in units of this many.
constexpr double kMultiplyAddsPerCost = 64;

double occupancy_of(Pipe pipe, const Config& config) {
  const double passes = static_cast<double>(config[kWarpWidth]) / lanes_of(pipe, config);
  if (pipe != Pipe::tensor) return std::ceil(passes);
  return passes * kMultiplyAddsPerCost / static_cast<double>(config[kLogicalWidth]);
}

}  // namespace

ExecutionUnit::ExecutionUnit(const sc_core::sc_module_name& module_name, const Site& site,
                             Pipe pipe)
    : Unit(module_name, site, Stage::execute),
      is_tensor_(pipe == Pipe::tensor),
      latency_(latency_of(pipe, config())),
      occupancy_(occupancy_of(pipe, config())),
      counters_(counters(), pipe) {}

LinkTiming ExecutionUnit::output_timing() const {
  return {0, static_cast<uint32_t>(latency_ + config()[kCollectorsPerPipe])};
}

void ExecutionUnit::tick(Cycle now) {
  // Nothing else wants the lanes, so an operation's turn is known as soon as it is offered.
  while (operations->ready(now) && results->can_push(now)) {
    const Cycle start = std::max(now, free_at_);
    const InFlight& message = operations->front();
    const Cost cost = message.operation->cost == 1 ? unit_cost_ : cost_of(message.operation->cost);
    results->push(now, message, start - now + result_delay(message, cost.latency));
    operations->pop(start);
    free_at_ = start + cost.cycles;
    ++counters_.operations;
    counters_.busy += cost.cycles;
  }
}

ExecutionUnit::Cost ExecutionUnit::cost_of(unsigned cost) const {
  const auto cycles = static_cast<Cycle>(std::max(std::ceil(occupancy_ * cost), 1.0));
  return {cycles, is_tensor_ ? latency_ + cycles - 1 : latency_ * cost};
}

}  // namespace heddle
