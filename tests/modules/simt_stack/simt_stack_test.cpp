#include "modules/simt_stack/simt_stack.hpp"

#include <gmock/gmock.h>

#include "tests/harness/bench.hpp"

namespace heddle::test {
namespace {

struct StackBench : Bench {
  StackBench()
      : Bench({"latency.branch=3", "simt_stack.push_latency=10", "simt_stack.pop_latency=100",
               "simt_stack.entries=4", "simt_stack.spill_latency=1000", "clock.core_mhz=2000"}) {}

  Cycle resolve(Cycle cycle, StackActivity activity) { return stack.resolve({activity}, cycle); }

  SimtStack& stack = add<SimtStack>();
};

TEST(SimtStack, AUniformBranchTakesTheBranchLatency) {
  StackBench bench;
  EXPECT_EQ(bench.resolve(0, {}), 3);
  EXPECT_EQ(bench.resolve(1, {}), 4);
}

TEST(SimtStack, EachPushAndPopAddsItsLatency) {
  StackBench bench;
  EXPECT_EQ(bench.resolve(0, {.pushes = 2, .pops = 1, .depth = 2, .peak = 3}), 3 + 20 + 100);
  const Statistics counters = bench.run();
  EXPECT_EQ(counters["simt_stack.max_depth"], 3);
  EXPECT_EQ(counters["simt_stack.spills"], 0);
}

TEST(SimtStack, EntriesBeyondTheDepthSpillAndComeBack) {
  StackBench bench;
  // From 3 entries, one of the first two pushes is beyond 4, and then both are. Three come back.
  EXPECT_EQ(bench.resolve(0, {.pushes = 2, .depth = 5, .peak = 5}), 1023);
  EXPECT_EQ(bench.resolve(2000, {.pushes = 2, .depth = 7, .peak = 7}), 2000 + 2023);
  EXPECT_EQ(bench.resolve(5000, {.pops = 4, .depth = 3, .peak = 7}), 5000 + 3403);
  const Statistics counters = bench.run();
  EXPECT_EQ(counters["simt_stack.spills"], 3);
  EXPECT_EQ(counters["simt_stack.refills"], 3);
}

TEST(SimtStack, OneWarpDoesNotWaitForAnothersStack) {
  StackBench bench;
  EXPECT_EQ(bench.resolve(0, {.pops = 1, .depth = 1, .peak = 2}), 103);
  EXPECT_EQ(bench.resolve(1, {}), 4);
}

TEST(SimtStack, ASleepAddsItsTime) {
  StackBench bench;
  EXPECT_EQ(bench.stack.resolve({.activity = {}, .sleep_nanoseconds = 50}, 7), 7 + 3 + 100);
}

}  // namespace
}  // namespace heddle::test
