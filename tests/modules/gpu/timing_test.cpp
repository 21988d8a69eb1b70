// The units together, against cycle counts worked out by hand.
#include <gmock/gmock.h>

#include "tests/harness/issue_log.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

TEST(WholeGpu, AnEmptyKernelTakesEightCycles) {
  // The exit issues in cycle 5, the SM hears in 6, the dispatcher in 7, and the host in 8.
  const IssueLog run("ret;");
  EXPECT_THAT(run.cycles(), ElementsAre(5));
  EXPECT_EQ(run.statistics["cycles"], 8);
  EXPECT_EQ(run.statistics["issue_slots.issued"], 1);
  EXPECT_EQ(run.stalls("instruction_fetch"), 3);
  EXPECT_EQ(run.stalls("no_warp"), 4);
}

TEST(WholeGpu, LaunchOverheadIsInTheCyclesAndHasItsOwnCause) {
  const IssueLog run("ret;", {"gpu.launch_cycles=1000", "gpu.sm_count=2", "sm.schedulers=3"});
  EXPECT_EQ(run.statistics["cycles"], 1008);
  EXPECT_EQ(run.statistics["launch_cycles"], 1000);
  EXPECT_EQ(run.statistics["issue_slots.total"], 6 * 1008);
  EXPECT_EQ(run.stalls("launch"), 6000);
}

TEST(WholeGpu, NarrowWarpsHaveTheMemoryPipesWholeBandwidth) {
  const auto cycles = [](unsigned loads, const Settings& machine) {
    std::string body = "shl.b32 %r0, %tid.x, 2;";
    for (unsigned i = 0; i < loads; ++i) {
      body += "ld.shared.u32 %r" + std::to_string(1 + i % 32) + ", [%r0];";
    }
    const Shape shape{.grid = {}, .block = {1024}, .shared = 4096};
    // In turn, all the warps stay until the end and hide each other's latency.
    const Settings settings = machine + Settings{"scheduler.policy=lrr"};
    return IssueLog(body + "ret;", settings, shape).statistics["cycles"];
  };
  const auto further_cycles = [&](const Settings& machine) {
    return cycles(128, machine) - cycles(64, machine);
  };
  // 64 more loads by 1,024 threads, at 32 lanes a cycle or else at 4.
  const Settings narrow{"warp.width=4", "sm.schedulers=32"};
  EXPECT_EQ(further_cycles({"sm.schedulers=4"}), 64 * 32);
  EXPECT_EQ(further_cycles(narrow), 64 * 32);
  EXPECT_EQ(further_cycles(narrow + Settings{"load_store.pack_warps=false"}), 64 * 256);
}

struct Chain {
  std::string key;
  std::string link;
  unsigned shortest;  ///< The least latency that the unit's lanes or the pipeline allow.
};

void PrintTo(const Chain& chain, std::ostream* out) { *out << chain.key; }

class DependentChain : public testing::TestWithParam<Chain> {};

INSTANTIATE_TEST_SUITE_P(
    EveryLatency, DependentChain,
    testing::Values(Chain{"latency.int", "add.s32 %r1, %r1, 1;", 2},
                    Chain{"latency.fp32", "fma.rn.f32 %f1, %f1, %f2, %f3;", 2},
                    Chain{"latency.fp16", "add.f16x2 %r1, %r1, %r1;", 2},
                    Chain{"latency.fp64", "fma.rn.f64 %fd1, %fd1, %fd2, %fd3;", 4},
                    Chain{"latency.sfu", "ex2.approx.ftz.f32 %f1, %f1;", 8},
                    Chain{"latency.shuffle", "shfl.sync.up.b32 %r1, %r1, 1, 0, -1;", 1},
                    Chain{"latency.shared", "ld.shared.u32 %r1, [%r1];", 2},
                    Chain{"latency.barrier", "bar.sync 0;", 2},
                    Chain{"latency.branch", "@%p1 exit;", 1}));

TEST_P(DependentChain, EachLinkTakesExactlyTheLatency) {
  constexpr unsigned kLinks = 12;
  const Chain& chain = GetParam();
  for (const unsigned latency : {chain.shortest, chain.shortest + 1, 37U, 100'000U}) {
    const IssueLog run(repeat(kLinks + 1, chain.link) + "ret;",
                       {chain.key + "=" + std::to_string(latency)}, {.grid = {}, .shared = 4});
    EXPECT_EQ(run.issues.at(kLinks).cycle - run.issues[0].cycle, kLinks * latency) << latency;
    EXPECT_EQ(run.statistics["warp_instructions"], kLinks + 2);
  }
}

TEST(WholeGpu, ALatencyOfOneIssuesDependentOperationsBackToBack) {
  const IssueLog run(repeat(20, "add.s32 %r1, %r1, 1;") + "ret;",
                     {"latency.int=1", "lanes.int=32"});
  EXPECT_EQ(run.issues.at(20).cycle, 5 + 20);
}

TEST(WholeGpu, AChainOfNAddsTakesEightPlusFourNCycles) {
  const IssueLog run(repeat(10, "add.s32 %r1, %r1, 1;") + "ret;");
  EXPECT_EQ(run.statistics["cycles"], 8 + 4 * 10);
  EXPECT_EQ(run.stalls("execution_dependency"), 3 * 9);
  EXPECT_EQ(run.stalls("drain"), 2);  // The exit issues a cycle after the last add.
}

TEST(WholeGpu, ATakenBranchAlsoRefillsTheBuffer) {
  const IssueLog run("bra L; add.s32 %r1, %r1, 1; L: ret;",
                     {"latency.branch=6", "decode.latency=3"});
  EXPECT_THAT(run.cycles(), ElementsAre(7, 7 + 6 + 1 + 3));
  EXPECT_EQ(run.statistics["fetch.flushes"], 1);
}

TEST(WholeGpu, ADivergentBranchPaysForItsPushesAndPops) {
  const IssueLog run(R"(
      setp.eq.u32 %p1, %laneid, 0;
      @%p1 bra JOIN;
      mov.u32 %r1, 1;
    JOIN:
      ret;)",
                     {"simt_stack.push_latency=10", "simt_stack.pop_latency=100"});
  // The branch waits 4 for its predicate, then takes 6 and two pushes. The move ends the
  // fall-through path, which pops both sides and takes 6 again. The buffer is never flushed.
  EXPECT_THAT(run.cycles(), ElementsAre(5, 9, 9 + 6 + 20, 35 + 200 + 6));
  EXPECT_EQ(run.statistics["simt_stack.max_depth"], 3);
  EXPECT_EQ(run.statistics["fetch.flushes"], 0);
}

TEST(WholeGpu, ABarrierTakesTwentyCyclesAndTwoForEachWarp) {
  for (const unsigned warps : {1U, 2U, 8U, 32U}) {
    const IssueLog run(repeat(4, "bar.sync 0;") + "ret;", {"sm.schedulers=4"},
                       {.grid = {}, .block = {32 * warps}});
    EXPECT_EQ(run.cycles_at(3)[0] - run.cycles_at(2)[0], 20 + 2 * warps) << warps;
  }
}

TEST(WholeGpu, SchedulersShareAShuffleUnitUnlessTheScopeSaysOtherwise) {
  const std::string body = repeat(20, "shfl.sync.bfly.b32 %r1, %r1, 1, 31, -1;") + "ret;";
  const auto period = [&](const Settings& settings) {
    const IssueLog run(
        body, Settings{"sm.schedulers=4", "shuffle.lanes=16", "scheduler.policy=lrr"} + settings,
        {.grid = {}, .block = {1024}});
    return run.statistics["cycles"] / 20;
  };
  // 32 warps of two passes each keep one unit busy for 64 cycles a step. Four units have time to
  // spare, and a step takes the latency of two passes.
  EXPECT_EQ(period({}), 64 + 1);  // The one is the start and end, spread over the steps.
  EXPECT_EQ(period({"shuffle.scope=scheduler"}), 23 + 1);
}

TEST(WholeGpu, NanosleepTakesSimulatedTime) {
  const IssueLog run("nanosleep.u32 500; ret;", {"clock.core_mhz=2000"});
  EXPECT_THAT(run.cycles(), ElementsAre(5, 5 + 1000 + 6));
  EXPECT_EQ(run.stalls("sleep"), 1005);
}

TEST(WholeGpu, ClockRegistersReadSimulatedTimeAcrossLaunches) {
  TestGpu gpu({"gpu.launch_cycles=100", "clock.core_mhz=500"});
  const Address out = gpu.zeros(24);
  const std::string ptx = kernel_with(R"(
      mov.u64 %rd1, %clock64;
      mov.u64 %rd2, %globaltimer;
      ld.param.u64 %rd0, [a];
      st.global.v2.u64 [%rd0], {%rd1, %rd2};
      ret;)");
  const Cycle first = gpu.run(ptx, {}, {out}, Timing::timed).statistics["cycles"];
  EXPECT_THAT(gpu.download<uint64_t>(out, 2), ElementsAre(105, 2 * 106));
  gpu.run(ptx, {}, {out}, Timing::timed);
  EXPECT_EQ(gpu.download<uint64_t>(out, 1)[0], first + 105);
}

TEST(WholeGpu, ABlockWaitsForItsSmToHaveRoom) {
  // Each block takes 7 cycles from leaving the dispatcher until the dispatcher hears that it is
  // done.
  const IssueLog run("ret;", {"sm.max_blocks=1"}, {.grid = {3}});
  EXPECT_THAT(run.cycles(), ElementsAre(5, 12, 19));
}

}  // namespace
}  // namespace heddle::test
