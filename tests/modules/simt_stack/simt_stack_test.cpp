#include "modules/simt_stack/simt_stack.hpp"

#include <gmock/gmock.h>

#include "tests/harness/bench.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

struct StackBench : Bench {
  StackBench()
      : Bench({"latency.branch=3", "simt_stack.push_latency=10", "simt_stack.pop_latency=100",
               "simt_stack.entries=4", "simt_stack.spill_latency=1000"}) {}

  void send(Cycle cycle, StackActivity activity, StreamId stream = 0) {
    events.send(cycle, {.stream = stream, .activity = activity});
  }

  SimtStack& stack = add<SimtStack>();
  Source<ControlEvent>& events = drive(stack.events);
  Sink<Resolved>& resolved = watch(stack.resolved, stack.output_timing());
  Sink<FetchRequest>& restarts = watch(stack.restarts, stack.output_timing());
};

TEST(SimtStack, AUniformBranchTakesTheBranchLatencyAndFlushesOnlyIfTaken) {
  StackBench bench;
  bench.send(0, {});
  bench.events.send(1, {.stream = 1, .epoch = 7, .restart_at = 42, .activity = {}});
  EXPECT_EQ(bench.run()["fetch.flushes"], 1);
  EXPECT_THAT(bench.resolved.cycles, ElementsAre(3, 4));
  ASSERT_THAT(bench.restarts.cycles, ElementsAre(4));
  EXPECT_EQ(bench.restarts.messages[0].restart_at, 42);
  EXPECT_EQ(bench.restarts.messages[0].epoch, 7);
}

TEST(SimtStack, EachPushAndPopAddsItsLatency) {
  StackBench bench;
  bench.send(0, {.pushes = 2, .pops = 1, .depth = 2, .peak = 3});
  const Statistics counters = bench.run();
  EXPECT_THAT(bench.resolved.cycles, ElementsAre(3 + 20 + 100));
  EXPECT_EQ(counters["simt_stack.max_depth"], 3);
  EXPECT_EQ(counters["simt_stack.spills"], 0);
}

TEST(SimtStack, EntriesBeyondTheDepthSpillAndComeBack) {
  StackBench bench;
  bench.send(0, {.pushes = 2, .depth = 5, .peak = 5});     // From 3: one is beyond 4.
  bench.send(2000, {.pushes = 2, .depth = 7, .peak = 7});  // Both are.
  bench.send(5000, {.pops = 4, .depth = 3, .peak = 7});    // Three come back.
  const Statistics counters = bench.run();
  EXPECT_THAT(bench.resolved.cycles, ElementsAre(1023, 2000 + 2023, 5000 + 3403));
  EXPECT_EQ(counters["simt_stack.spills"], 3);
  EXPECT_EQ(counters["simt_stack.refills"], 3);
}

TEST(SimtStack, OneWarpDoesNotWaitForAnothersStack) {
  StackBench bench;
  bench.send(0, {.pops = 1, .depth = 1, .peak = 2}, 0);
  bench.send(1, {}, 1);
  bench.run();
  ASSERT_THAT(bench.resolved.cycles, ElementsAre(4, 103));
  EXPECT_EQ(bench.resolved.messages[0].stream, 1);
}

}  // namespace
}  // namespace heddle::test
