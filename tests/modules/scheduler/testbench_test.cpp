// The scheduler between scripted neighbours, with only its operand collectors real.
#include <gmock/gmock.h>

#include "arch/execution/rendezvous.hpp"
#include "modules/register_file/operand_collectors.hpp"
#include "modules/scheduler/scheduler.hpp"
#include "tests/harness/bench.hpp"
#include "tests/harness/gpu.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

/// One warp of a kernel, which starts in cycle 0.
struct SchedulerBench : Bench {
  explicit SchedulerBench(const std::string& body, const Settings& settings = {})
      : Bench(kTinyMachine + settings), grid(host.prepare(kernel_with(body)), environment) {
    connect(scheduler.issued, collectors.issued, {.latency = 0});
    connect(collectors.backlog, scheduler.bank_backlog);
    for (unsigned pipe = 1; pipe < static_cast<unsigned>(Pipe::control); ++pipe) {
      watch(collectors.collected, collectors.output_timing());
    }
    scheduler.collectors.watch(collectors.collected);
    drive(scheduler.guards);
    block.start(0, 0);
    domain.begin_launch({grid, 0, 1, 0, &executor});
    starts.send(0, {block.block.warps.data(), {&block}, 0});
  }

  void complete(Cycle cycle, Pc pc) { completed.send(cycle, {&grid.program.operations[pc]}); }

  TestGpu host;
  Environment environment{config, host.device.memory(), {}, {}};
  Grid grid;
  Executor executor{grid, 0};
  RunningBlock block{grid};

  Scheduler& scheduler = add<Scheduler>(0U);
  OperandCollectors& collectors = add<OperandCollectors>();
  Sink<InFlight>& integer_pipe = watch(collectors.collected, collectors.output_timing());
  Source<WarpStart>& starts = drive(scheduler.starts);
  Source<Bundle>& decoded = drive(scheduler.decoded);
  Source<InFlight>& completed = drive(scheduler.completed);
  Source<Resolved>& resolved = drive(scheduler.resolved);
  Source<Release>& releases = drive(scheduler.releases);
  Sink<FetchRequest>& fetch = watch(scheduler.fetch_requests);
  Sink<ControlEvent>& control = watch(scheduler.control_events);
  Sink<Arrival>& arrivals = watch(scheduler.arrivals);
  Sink<WarpDone>& finishes = watch(scheduler.finishes);
};

constexpr const char* kTwoMoves = "mov.u32 %r1, 1; mov.u32 %r2, 2; add.u32 %r3, %r1, %r2; ret;";

TEST(SchedulerAlone, IssuesOnceTheInstructionAndAllItsOperandsHaveCome) {
  SchedulerBench bench(kTwoMoves);
  bench.decoded.send(5, {.stream = 0, .epoch = 1, .count = 3});
  bench.complete(12, 1);
  bench.complete(20, 0);
  const Statistics counters = bench.run(21);
  EXPECT_EQ(bench.fetch.cycles.at(0), 0);
  EXPECT_THAT(bench.integer_pipe.cycles, ElementsAre(5, 6, 20));
  EXPECT_EQ(counters["issue_slots.stalls.instruction_fetch"], 5);
  EXPECT_EQ(counters["issue_slots.stalls.execution_dependency"], 13);
}

TEST(SchedulerAlone, WaitsForAFreeCollector) {
  SchedulerBench bench(kTwoMoves, {"register_file.collectors=1"});
  bench.integer_pipe.hold_until(10);
  bench.decoded.send(5, {.stream = 0, .epoch = 1, .count = 2});
  // The collector that is emptied in cycle 10 is free in cycle 11.
  EXPECT_EQ(bench.run(12)["issue_slots.stalls.execution_busy"], 5);
  EXPECT_THAT(bench.integer_pipe.cycles, ElementsAre(10, 11));
}

TEST(SchedulerAlone, ATakenBranchDropsWhatWasFetchedBeforeIt) {
  SchedulerBench bench("bra OVER; mov.u32 %r1, 1; OVER: mov.u32 %r2, 2; ret;");
  bench.decoded.send(5, {.stream = 0, .epoch = 1, .count = 1});
  bench.decoded.send(6, {.stream = 0, .epoch = 1, .count = 3});
  bench.resolved.send(9, {0});
  bench.decoded.send(14, {.stream = 0, .epoch = 2, .count = 1});
  EXPECT_EQ(bench.run(15)["issue_slots.stalls.branch"], 3);
  EXPECT_THAT(bench.control.cycles, ElementsAre(5));
  EXPECT_THAT(bench.integer_pipe.cycles, ElementsAre(14));
}

TEST(SchedulerAlone, ABarrierHoldsTheWarpUntilItsRelease) {
  SchedulerBench bench("bar.sync 0; mov.u32 %r1, 1; ret;");
  bench.decoded.send(5, {.stream = 0, .epoch = 1, .count = 2});
  bench.releases.send(30, {0, LaneMask::first(32)});
  EXPECT_EQ(bench.run(31)["issue_slots.stalls.barrier"], 24);
  EXPECT_THAT(bench.arrivals.cycles, ElementsAre(5));
  EXPECT_THAT(bench.integer_pipe.cycles, ElementsAre(30));
}

TEST(SchedulerAlone, AnExitedWarpIsDoneOnlyWhenItsOperationsAre) {
  SchedulerBench bench("mov.u32 %r1, 1; ret;");
  bench.decoded.send(5, {.stream = 0, .epoch = 1, .count = 2});
  bench.complete(40, 0);
  EXPECT_EQ(bench.run()["issue_slots.stalls.drain"], 33);
  EXPECT_THAT(bench.finishes.cycles, ElementsAre(40));
}

}  // namespace
}  // namespace heddle::test
