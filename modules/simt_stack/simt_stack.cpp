#include "modules/simt_stack/simt_stack.hpp"

#include <algorithm>

#include "modules/base/clock_domain.hpp"

namespace heddle {
namespace {

constexpr uint64_t kLongest = 1 << 20;

const IntegerParameter kBranchLatency{
    "latency.branch",
    6,
    {1, kLongest},
    "cycles",
    "From a branch that falls through to the next instruction. A taken one also refills the "
    "buffer, in 1 + decode.latency cycles"};
const IntegerParameter kPushLatency{
    "simt_stack.push_latency", 1, {0, kLongest}, "cycles", "Added for each entry pushed"};
const IntegerParameter kPopLatency{
    "simt_stack.pop_latency", 1, {0, kLongest}, "cycles", "Added for each entry popped"};
const IntegerParameter kEntries{"simt_stack.entries",
                                16,
                                {1, 4096},
                                "entries",
                                "Entries that a warp keeps on chip; older ones spill to memory"};
const IntegerParameter kSpillLatency{
    "simt_stack.spill_latency",
    28,
    {0, kLongest},
    "cycles",
    "Added for each entry that spills, and again when it comes back"};

}  // namespace

SimtStack::SimtStack(const sc_core::sc_module_name& module_name, const Site& site)
    : CalledUnit(module_name, site, Stage::execute),
      branch_latency_(config()[kBranchLatency]),
      push_latency_(config()[kPushLatency]),
      pop_latency_(config()[kPopLatency]),
      spill_latency_(config()[kSpillLatency]),
      entries_(config()[kEntries]),
      cycles_per_nanosecond_(config()[kCoreClockMhz] / 1000) {}

Cycle SimtStack::resolve(const ControlEvent& event, Cycle now) {
  Cycle resolved = now + branch_latency_;
  if (event.activity.pushes + event.activity.pops != 0) resolved += time_stack(event.activity);
  if (event.sleep_nanoseconds == 0) return resolved;
  return resolved + static_cast<Cycle>(event.sleep_nanoseconds * cycles_per_nanosecond_);
}

Cycle SimtStack::time_stack(const StackActivity& activity) {
  const unsigned before = activity.depth + activity.pops - activity.pushes;
  const auto beyond = [&](unsigned depth) {
    return activity.peak - std::min<unsigned>(activity.peak, std::max(depth, entries_));
  };
  const unsigned spills = beyond(before);
  const unsigned refills = beyond(activity.depth);
  pushes_ += activity.pushes;
  pops_ += activity.pops;
  spills_ += spills;
  refills_ += refills;
  max_depth_.raise_to(activity.peak);
  return activity.pushes * push_latency_ + activity.pops * pop_latency_ +
         (spills + refills) * spill_latency_;
}

}  // namespace heddle
