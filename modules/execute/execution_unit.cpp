#include "modules/execute/execution_unit.hpp"

#include <array>
#include <cmath>

#include "arch/state/widths.hpp"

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
      "Of each scheduler's double-precision unit; below 1 for a unit that schedulers share"},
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
  const double passes = static_cast<double>(config[kWarpWidth]) / config[declarations(pipe).lanes];
  if (pipe != Pipe::tensor) return std::ceil(passes);
  return passes * kMultiplyAddsPerCost / static_cast<double>(config[kLogicalWidth]);
}

}  // namespace

ExecutionUnit::ExecutionUnit(const sc_core::sc_module_name& module_name, const Site& site,
                             Pipe pipe)
    : Unit(module_name, site, Stage::execute),
      is_tensor_(pipe == Pipe::tensor),
      latency_(config()[declarations(pipe).latency]),
      occupancy_(occupancy_of(pipe, config())),
      operations_(counters(), declarations(pipe).operations, "operations",
                  "Accepted by these units"),
      busy_(counters(), declarations(pipe).busy_cycles, "cycles",
            "In which one of them could accept no other, summed") {}

LinkTiming ExecutionUnit::output_timing() const { return {0, static_cast<uint32_t>(latency_ + 1)}; }

void ExecutionUnit::tick(Cycle now) {
  if (!operations->ready(now)) return;
  if (now >= free_at_) {
    if (!results->can_push(now)) return;
    accept(operations->pop(now), now);
  }
  if (operations->ready(now)) wake_at(free_at_);
}

void ExecutionUnit::accept(const InFlight& message, Cycle now) {
  const unsigned cost = message.operation->cost;
  const double work = occupancy_ * cost;
  const auto cycles = static_cast<int64_t>(is_tensor_ ? std::max(std::ceil(work), 1.0) : work);
  const Cycle latency = is_tensor_ ? latency_ + cycles - 1 : latency_ * cost;
  results->push(now, message, result_delay(message, latency));
  free_at_ = now + cycles;
  ++operations_;
  busy_ += cycles;
}

}  // namespace heddle
