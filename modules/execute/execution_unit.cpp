#include "modules/execute/execution_unit.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "arch/state/widths.hpp"
#include "modules/messages/machine.hpp"

namespace heddle {
namespace {

constexpr IntegerParameter::Range kLatencies{1, 1 << 20};
constexpr RealParameter::Range kLanes{0.0625, 64};
/// Operation::cost counts a tensor operation's multiply-adds in units of this many.
constexpr double kMultiplyAddsPerCost = 64;

struct PipeDeclarations {
  IntegerParameter latency;
  RealParameter lanes;
  const char* operations;
  const char* busy_cycles;
};

// In the order of Pipe.
const std::array<PipeDeclarations, 6> kPipes = {{
    {{"latency.int", 4, kLatencies, "cycles", "Integer arithmetic, logic, comparisons and moves"},
     {"lanes.int", 16, kLanes, "lanes", "Of each scheduler's integer unit"},
     "execute.int.operations",
     "execute.int.busy_cycles"},
    {{"latency.fp32", 4, kLatencies, "cycles", "Single-precision arithmetic"},
     {"lanes.fp32", 16, kLanes, "lanes", "Of each scheduler's single-precision unit"},
     "execute.fp32.operations",
     "execute.fp32.busy_cycles"},
    {{"latency.fp16", 6, kLatencies, "cycles", "Half-precision arithmetic"},
     {"lanes.fp16", 16, kLanes, "lanes",
      "Of each scheduler's half-precision unit; a lane does a packed pair"},
     "execute.fp16.operations",
     "execute.fp16.busy_cycles"},
    {{"latency.fp64", 8, kLatencies, "cycles", "Double-precision arithmetic"},
     {"lanes.fp64", 8, kLanes, "lanes",
      "Of each scheduler's double-precision unit; below 1, the schedulers share one with all their "
      "lanes"},
     "execute.fp64.operations",
     "execute.fp64.busy_cycles"},
    {{"latency.sfu", 14, kLatencies, "cycles", "Special functions, conversions and bit counts"},
     {"lanes.sfu", 4, kLanes, "lanes", "Of each scheduler's special function unit"},
     "execute.sfu.operations",
     "execute.sfu.busy_cycles"},
    {{"latency.tensor", 4, kLatencies, "cycles",
      "A matrix multiply-add that the unit does in one cycle; a larger one adds its other cycles"},
     {"lanes.tensor",
      128,
      {1, 65536},
      "lanes",
      "Half-precision multiply-adds that each scheduler's tensor unit does in a cycle"},
     "execute.tensor.operations",
     "execute.tensor.busy_cycles"},
}};

const PipeDeclarations& declarations(Pipe pipe) { return kPipes.at(static_cast<size_t>(pipe)); }

double occupancy_of(Pipe pipe, const Config& config) {
  const double passes = static_cast<double>(config[kWarpWidth]) / lanes_of(pipe, config);
  if (pipe != Pipe::tensor) return std::ceil(passes);
  return passes * kMultiplyAddsPerCost / static_cast<double>(config[kLogicalWidth]);
}

}  // namespace

Cycle latency_of(Pipe pipe, const Config& config) { return config[declarations(pipe).latency]; }
double lanes_of(Pipe pipe, const Config& config) { return config[declarations(pipe).lanes]; }

PipeCounters::PipeCounters(CounterSet& counters, Pipe pipe)
    : operations(counters, declarations(pipe).operations, "operations", "Accepted by these units"),
      busy(counters, declarations(pipe).busy_cycles, "cycles",
           "In which one of them could accept no other, summed") {}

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
