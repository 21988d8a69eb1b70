#include "modules/execute/execution_unit.hpp"

#include <gmock/gmock.h>

#include "tests/harness/bench.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

/// A result reaches write-back one cycle before its latency is up.
struct UnitBench : Bench {
  UnitBench(Pipe pipe, const Settings& settings)
      : Bench(settings), unit(add<ExecutionUnit>(pipe)) {}

  void send(unsigned count, uint16_t cost = 1, uint8_t head_start = 0) {
    operation.cost = cost;
    for (unsigned i = 0; i < count; ++i)
      in.send(0, {.operation = &operation, .head_start = head_start});
  }

  Operation operation;
  ExecutionUnit& unit;
  Source<InFlight>& in = drive(unit.operations, {.latency = 0, .capacity = 2});
  Sink<InFlight>& out = watch(unit.results, unit.output_timing());
};

TEST(ExecutionUnit, AWarpTakesItsWidthOverTheLanes) {
  UnitBench bench(Pipe::fp64, {"lanes.fp64=8", "latency.fp64=10"});
  bench.send(4);
  const Statistics counters = bench.run();
  EXPECT_THAT(bench.out.cycles, ElementsAre(9, 13, 17, 21));
  // A collector is free a cycle after its operation starts, in cycles 0, 4, 8 and 12.
  EXPECT_THAT(bench.in.pushed_at, ElementsAre(0, 0, 1, 5));
  EXPECT_EQ(counters["execute.fp64.busy_cycles"], 16);
}

TEST(ExecutionUnit, LanesMayBeAFraction) {
  UnitBench bench(Pipe::fp64, {"lanes.fp64=0.5", "latency.fp64=1"});
  bench.send(2);
  bench.run();
  EXPECT_THAT(bench.out.cycles, ElementsAre(0, 64));
}

TEST(ExecutionUnit, ANarrowWarpStillTakesACycle) {
  UnitBench bench(Pipe::integer, {"warp.width=4"});
  bench.send(3);
  bench.run();
  EXPECT_THAT(bench.out.cycles, ElementsAre(3, 4, 5));
}

TEST(ExecutionUnit, ACostOfThreeIsThreeTrips) {
  UnitBench bench(Pipe::sfu, {});
  bench.send(2, 3);
  bench.run();
  EXPECT_THAT(bench.out.cycles, ElementsAre(3 * 14 - 1, 3 * 8 + 3 * 14 - 1));
}

TEST(ExecutionUnit, ReadingItsOwnOperandsIsPartOfTheLatency) {
  UnitBench bench(Pipe::fp32, {});
  bench.send(1, 1, 2);
  bench.run();
  EXPECT_THAT(bench.out.cycles, ElementsAre(1));
}

TEST(ExecutionUnit, TheTensorUnitIsBusyUntilTheMultiplyAddsAreDone) {
  UnitBench bench(Pipe::tensor, {"lanes.tensor=128", "latency.tensor=4"});
  bench.send(2, 16 * 16 * 16 / 64);  // 4096 multiply-adds take 32 cycles.
  bench.run();
  EXPECT_THAT(bench.out.cycles, ElementsAre(31 + 3, 32 + 31 + 3));
}

TEST(ExecutionUnit, StopsWhenWriteBackDoes) {
  UnitBench bench(Pipe::integer, {"latency.int=1", "lanes.int=32"});  // It holds three results.
  bench.out.hold_until(50);
  bench.send(4);
  bench.run();
  EXPECT_THAT(bench.out.cycles, ElementsAre(50, 50, 50, 51));
}

}  // namespace
}  // namespace heddle::test
