// The scheduler between scripted neighbours.
#include <gmock/gmock.h>

#include <deque>

#include "arch/execution/warp_stack.hpp"
#include "modules/scheduler/scheduler.hpp"
#include "tests/harness/kernel_bench.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

/// Every unit that the scheduler calls. Each kind of answer comes from a list.
struct Neighbours : CalledUnit, InstructionBuffers, ControlFlow, Operands {
  Neighbours(const sc_core::sc_module_name& module_name, const Site& site)
      : CalledUnit(module_name, site, Stage::operands) {}

  template <class Answer>
  static Answer next(std::deque<Answer>& answers, Answer otherwise) {
    if (answers.empty()) return otherwise;
    const Answer answer = answers.front();
    answers.pop_front();
    return answer;
  }

  Supply supply() { return next(supplies, {kNever, 0}); }
  Supply start(StreamId /*stream*/, const Code& /*code*/, Pc /*pc*/, Cycle /*now*/) override {
    return supply();
  }
  Supply advance(StreamId /*stream*/, Pc /*pc*/, Cycle /*now*/) override { return supply(); }
  Supply flush(StreamId /*stream*/, const Code& /*code*/, Pc pc, Cycle now) override {
    flushes.emplace_back(now, pc);
    return supply();
  }

  std::span<const Course> steer() {
    course = next(courses, {.lanes = {}, .hold = Stall::drain});
    return {&course, 1};
  }
  void start(unsigned /*warp*/, Warp& state, Executor& owner) override {
    stack.adopt(state);
    resume = [&](LaneMask lanes) { owner.resume(state, lanes); };
  }
  void select(StreamId /*stream*/) override {}
  std::span<const Course> resolve(StreamId /*stream*/, const Steering& /*issued*/,
                                  Cycle /*now*/) override {
    return steer();
  }
  std::span<const Course> release(unsigned /*warp*/, LaneMask lanes, Cycle /*now*/) override {
    resume(lanes);
    return steer();
  }

  bool has_own_unit(Pipe pipe) const override { return pipe == Pipe::integer; }
  Cycle run(const Operation& operation, WarpPath /*issuer*/, Cycle now) override {
    issued.push_back(now);
    room_at_[index(operation.pipe)] = next(room, now + 1);
    return next(usable, now + 1);
  }
  void send(const InFlight& /*message*/, Cycle now) override { issued.push_back(now); }
  Cycle write_back(const InFlight& /*message*/, Cycle now) override { return next(usable, now); }
  void set_backlog(Cycle until) { backlog_until_ = until; }

  std::deque<Supply> supplies;
  std::deque<Course> courses;  ///< After the last, the warp has exited.
  std::deque<Cycle> usable;
  std::deque<Cycle> room;
  std::vector<Cycle> issued;
  std::vector<std::pair<Cycle, Pc>> flushes;

  WarpStack stack;
  std::function<void(LaneMask)> resume;
  Course course;
};

/// One warp of a kernel, which starts in cycle 0.
struct SchedulerBench : KernelBench {
  explicit SchedulerBench(const std::string& body) : KernelBench(body) {
    connect(scheduler.decode, units);
    connect(scheduler.simt_stack, units);
    connect(scheduler.register_file, units);
    domain.begin_launch();
    starts.send(0, {block.block.warps.data(), {&block, &kernel}, 0});
  }

  void complete(Cycle cycle, Pc pc) { results.send(cycle, {&grid.program.operations[pc]}); }

  Scheduler& scheduler = add<Scheduler>();
  Neighbours& units = add<Neighbours>();
  Source<WarpStart>& starts = drive(scheduler.starts);
  Source<Decoded>& decoded = drive(scheduler.decoded);
  Source<InFlight>& results = drive(scheduler.results);
  Source<Release>& releases = drive(scheduler.releases);
  Sink<Arrival>& arrivals = watch(scheduler.arrivals);
  Sink<WarpDone>& finishes = watch(scheduler.finishes);
};

constexpr LaneMask kAll = LaneMask::first(32);
constexpr const char* kTwoMoves = "mov.u32 %r1, 1; mov.u32 %r2, 2; add.u32 %r3, %r1, %r2; ret;";
constexpr const char* kLoad = "ld.shared.u32 %r1, [0]; add.u32 %r2, %r1, 1; ret;";

TEST(SchedulerAlone, IssuesOnceTheInstructionAndTheLastOfItsOperandsHaveCome) {
  // On either side of the horizon of the ReadyStreams, and of the clock's timing wheel.
  for (const Cycle last : {20, 37, 38, 39, 261, 262, 263, 5000}) {
    SchedulerBench bench(kTwoMoves);
    bench.units.supplies = {{5, 3}};
    bench.units.usable = {last, 12};
    const Statistics counters = bench.run(last + 1);
    EXPECT_THAT(bench.units.issued, ElementsAre(5, 6, last));
    EXPECT_EQ(counters["issue_slots.stalls.instruction_fetch"], 5);
    EXPECT_EQ(counters["issue_slots.stalls.execution_dependency"], last - 7);
    ASSERT_EQ(bench.kernel.share.profile.stalls[2].size(), 1);
    EXPECT_EQ(bench.kernel.share.profile.stalls[2][0].producer, 0);
  }
}

TEST(SchedulerAlone, WaitsForDecodeToSayWhenAMissIsOver) {
  SchedulerBench bench(kTwoMoves);
  bench.units.supplies = {{5, 1}};
  bench.decoded.send(30, {0, {32, 2}});
  EXPECT_EQ(bench.run(33)["issue_slots.stalls.instruction_fetch"], 5 + 26);
  EXPECT_THAT(bench.units.issued, ElementsAre(5, 32));
}

TEST(SchedulerAlone, WaitsForAFreeCollectorAndNamesTheBanksWhileTheyAreBacklogged) {
  for (const Cycle room : {11, 1000}) {
    SchedulerBench bench(kTwoMoves);
    bench.units.supplies = {{5, 2}};
    bench.units.room = {room};
    bench.units.set_backlog(8);
    const Statistics counters = bench.run(room + 1);
    EXPECT_THAT(bench.units.issued, ElementsAre(5, room));
    EXPECT_EQ(counters["issue_slots.stalls.register_banks"], 2);
    EXPECT_EQ(counters["issue_slots.stalls.execution_busy"], room - 8);
  }
}

TEST(SchedulerAlone, ALoadsWaitForAWritePortIsPartOfItsDependency) {
  SchedulerBench bench(kLoad);
  bench.units.supplies = {{5, 2}};
  bench.units.usable = {43};
  bench.complete(40, 0);
  EXPECT_EQ(bench.run(44)["issue_slots.stalls.memory_dependency"], 43 - 6);
  EXPECT_THAT(bench.units.issued, ElementsAre(5, 43));
}

TEST(SchedulerAlone, ArithmeticForWhichNoCycleIsNamedIsAwaitedUntilItComesBack) {
  SchedulerBench bench(kTwoMoves);
  bench.units.supplies = {{5, 3}};
  bench.units.usable = {kNever, kNever};
  bench.complete(20, 1);
  bench.complete(30, 0);
  EXPECT_EQ(bench.run(31)["issue_slots.stalls.execution_dependency"], 30 - 7);
  EXPECT_THAT(bench.units.issued, ElementsAre(5, 6, 30));
}

TEST(SchedulerAlone, ATakenBranchFlushesTheBufferWhenItIsResolved) {
  SchedulerBench bench("bra OVER; mov.u32 %r1, 1; OVER: mov.u32 %r2, 2; ret;");
  bench.units.supplies = {{5, 4}, {14, 3}};
  bench.units.courses = {{0, 2, kAll, 9, Stall::branch, true}};
  EXPECT_EQ(bench.run(15)["issue_slots.stalls.branch"], 3);
  EXPECT_THAT(bench.units.flushes, ElementsAre(std::pair(9, 2)));
  EXPECT_THAT(bench.units.issued, ElementsAre(14));
}

TEST(SchedulerAlone, ABarrierHoldsTheWarpUntilItsRelease) {
  SchedulerBench bench("bar.sync 0; mov.u32 %r1, 1; ret;");
  bench.units.supplies = {{5, 2}};
  bench.units.courses = {{0, 1, {}, 0, Stall::barrier}, {0, 1, kAll}};
  bench.releases.send(30, {0, kAll});
  EXPECT_EQ(bench.run(31)["issue_slots.stalls.barrier"], 24);
  EXPECT_THAT(bench.arrivals.cycles, ElementsAre(5));
  EXPECT_THAT(bench.units.issued, ElementsAre(30));
}

TEST(SchedulerAlone, AnExitedWarpIsDoneOnlyWhenItsOperationsAre) {
  for (const Cycle added : {20, 60}) {
    SchedulerBench bench(
        "ld.shared.u32 %r1, [0]; add.u32 %r2, %r3, %r1; st.shared.u32 [0], 1; ret;");
    bench.units.supplies = {{5, 4}};
    bench.units.usable = {10, added};
    bench.complete(10, 0);
    bench.complete(40, 2);
    const Cycle done = std::max<Cycle>(added, 40);
    EXPECT_EQ(bench.run()["issue_slots.stalls.drain"], done - 13);
    EXPECT_THAT(bench.finishes.cycles, ElementsAre(done));
  }
}

}  // namespace
}  // namespace heddle::test
