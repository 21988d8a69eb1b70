// The branch unit and the reconvergence stacks of one scheduler's warps. It decides which path each
// stream follows, and for how long a change holds it. What goes on a stack is up to the
// reconvergence policy, which functional runs share.
//
// A stream that branches or changes path in cycle t may issue again in cycle
//   t + latency.branch + pushes * push_latency + pops * pop_latency + transfers * spill_latency,
// where a transfer is an entry that moves to or from memory because the stack is deeper than
// simt_stack.entries. If it goes anywhere but straight on, its buffer is flushed in that cycle
// instead. A path with lanes in a nanosleep is also held until that ends. Each warp has its own
// stack, so none waits for another.
//
// Where a warp has two streams, a path stays on the stream that follows it.
#pragma once

#include <array>
#include <heddle/arena.hpp>

#include "arch/execution/warp_stack.hpp"
#include "modules/base/call.hpp"
#include "modules/messages/control_flow.hpp"

namespace heddle {

class SimtStack final : public ControlFlow, public CalledUnit {
 public:
  SimtStack(const sc_core::sc_module_name& module_name, const Site& site);

  void start(unsigned warp, Warp& state, Executor& executor) override;
  void select(StreamId stream) override;
  std::span<const Course> resolve(StreamId stream, const Steering& issued, Cycle now) override;
  std::span<const Course> release(unsigned warp, LaneMask lanes, Cycle now) override;

  void count_time(Cycle /*now*/) override {
    counters().bill_all([&] { max_depth_.raise_to(1); });
  }

 private:
  struct Stack {
    WarpStack entries;
    Warp* warp = nullptr;  ///< Its `path` is the top of them.
    Executor* executor = nullptr;
    StreamId running = 0;              ///< The stream that follows the top.
    Stall waits_for = Stall::barrier;  ///< Why its lanes last stopped.
  };

  /// What happens to a stream besides a change of its path.
  struct Event {
    StackActivity activity;
    bool is_branch = false;  ///< It is then held even if it goes straight on.
  };

  /// Lanes that sleep. The rest of their warp may run meanwhile.
  struct Nap {
    const Warp* warp;
    LaneMask lanes;
    Cycle end;
  };

  std::span<const Course> steer_warp(Stack& stack, Event event, Cycle now);
  std::span<const Course> steer_pair(Stack& stack, const Event& event, Cycle now);
  const Course& steer(const Stack& stack, StreamId stream, const Path& path, const Event& event,
                      Cycle now);
  Stall hold_without_path(const Stack& stack, StreamId stream) const;
  void hold_sleepers(const Stack& stack, Course& course, Cycle now);
  Cycle time(const StackActivity& activity);

  PolicyHost& policies_;
  const uint16_t number_;  ///< Of its scheduler.
  const uint16_t schedulers_;
  const Streams streams_;
  const unsigned entries_;
  const Cycle branch_latency_;
  const Cycle push_latency_;
  const Cycle pop_latency_;
  const Cycle spill_latency_;
  const double cycles_per_nanosecond_;
  ArenaVector<Stack> stacks_;    ///< By warp.
  ArenaVector<Course> courses_;  ///< By stream.
  ArenaVector<Nap> naps_;
  std::array<Course, 2> pair_;  ///< The last answer about a warp with two streams.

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
