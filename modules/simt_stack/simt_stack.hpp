// The branch unit and the reconvergence stacks of one scheduler's warps. What is on a stack is up
// to the reconvergence policy; this unit says how long changing it takes.
//
// A stream that branches or changes path in cycle t may issue again in cycle
//   t + latency.branch + pushes * push_latency + pops * pop_latency + transfers * spill_latency,
// where a transfer is an entry that moves to or from memory because the stack is deeper than
// simt_stack.entries. If its buffer was flushed, fetch restarts in that cycle instead. Each warp
// has its own stack, so none waits for another.
#pragma once

#include "modules/base/call.hpp"
#include "modules/messages/front_end.hpp"

namespace heddle {

class SimtStack final : public CalledUnit, public BranchResolution {
 public:
  SimtStack(const sc_core::sc_module_name& module_name, const Site& site);

  Cycle resolve(const ControlEvent& event, Cycle now) override;
  void end_launch(Cycle /*now*/) override { max_depth_.raise_to(1); }

 private:
  Cycle time_stack(const StackActivity& activity);

  const Cycle branch_latency_;
  const Cycle push_latency_;
  const Cycle pop_latency_;
  const Cycle spill_latency_;
  const unsigned entries_;
  const double cycles_per_nanosecond_;

  Counter pushes_{counters(), "simt_stack.pushes", "entries",
                  "Entries added to reconvergence tables"};
  Counter pops_{counters(), "simt_stack.pops", "entries", "Entries removed from them"};
  Counter spills_{counters(), "simt_stack.spills", "entries",
                  "Entries moved to memory because a table was full"};
  Counter refills_{counters(), "simt_stack.refills", "entries", "Entries brought back from memory"};
  Counter max_depth_{counters(), "simt_stack.max_depth", "entries",
                     "The most entries that any warp had, its first included", Merge::max};
};

}  // namespace heddle
