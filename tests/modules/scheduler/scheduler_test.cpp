// Values are computed at issue, so a hazard that the scheduler missed would change no result. These
// tests pin issue cycles instead. The first operation issues in cycle 5.
#include <gmock/gmock.h>

#include "tests/harness/issue_log.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

const Settings kWide = {"lanes.int=32", "lanes.fp32=32", "latency.global=100", "latency.sfu=20"};

Shape warps(unsigned count) { return {.grid = {}, .block = {32 * count}}; }

TEST(Scoreboard, AReadWaitsForTheWriteAndIndependentWorkDoesNot) {
  const IssueLog run(R"(
      mov.u32 %r1, 1;
      mov.u32 %r2, 2;
      add.u32 %r3, %r1, 0;
      add.u32 %r4, %r2, %r3;
      ret;)",
                     kWide);
  EXPECT_THAT(run.cycles(), ElementsAre(5, 6, 9, 13, 14));
}

TEST(Scoreboard, AWriteWaitsForAnEarlierWriteOfTheSameRegister) {
  const IssueLog run(R"(
      ex2.approx.ftz.f32 %f1, %f2;
      @%p1 mov.f32 %f1, 0f00000000;
      add.f32 %f3, %f1, %f1;
      ret;)",
                     kWide);
  EXPECT_THAT(run.cycles(), ElementsAre(5, 25, 29, 30));
}

TEST(Scoreboard, GuardsHighWordsAndTheCarryAreDependenciesToo) {
  const IssueLog run(R"(
      setp.eq.u32 %p1, %r9, 0;
      @%p1 mov.u64 %rd1, 5;
      mov.b64 {_, %r1}, %rd1;
      add.cc.u32 %r2, %r1, 1;
      addc.u32 %r3, 0, 0;
      ret;)",
                     kWide);
  EXPECT_THAT(run.cycles(), ElementsAre(5, 9, 13, 17, 21, 22));
}

TEST(Scheduler, AnOperationWhoseGuardIsFalseEverywhereStillIssues) {
  for (const char* operation : {"add.u32 %r1, %r1, 1;", "ld.global.u32 %r1, [%rd1];",
                                "shfl.sync.up.b32 %r1, %r1, 1, 0, -1;", "bar.sync 0;", "trap;"}) {
    const IssueLog run("@%p1 " + std::string(operation) + " ret;");
    EXPECT_EQ(run.statistics["issue_slots.issued"], 2) << operation;
    EXPECT_EQ(run.statistics["thread_instructions"], 64) << operation;
  }
}

TEST(Scheduler, ALoadsWaitIsChargedToItsUseItsProducerAndItsLevel) {
  const IssueLog run(R"(
      ld.param.u64 %rd1, [a];
      ld.global.u32 %r1, [%rd1];
      add.u32 %r2, %r1, 1;
      ret;)",
                     kWide);
  EXPECT_THAT(run.cycles(), ElementsAre(5, 9, 109, 110));
  EXPECT_EQ(run.stalls("memory_dependency"), 99);
  EXPECT_EQ(run.statistics["memory_stalls.dram"], 99);
  ASSERT_EQ(run.profile.stalls[2].size(), 1);
  EXPECT_STREQ(run.profile.stalls[2][0].cause, "memory_dependency");
  EXPECT_EQ(run.profile.stalls[2][0].producer, 1);
  EXPECT_EQ(run.profile.stalls[2][0].slots, 99);
}

TEST(Scheduler, AFenceWaitsForEarlierStores) {
  const IssueLog run("ld.param.u64 %rd1, [a]; st.global.u32 [%rd1], 1; membar.cta; ret;", kWide);
  EXPECT_EQ(run.cycles_at(2)[0], 109);
  EXPECT_EQ(run.stalls("fence"), 99);
}

TEST(Scheduler, AWaitForCopiesLeavesTheLatestGroupsInFlight) {
  const IssueLog run(R"(
      ld.param.u64 %rd1, [a];
      cp.async.ca.shared.global [0], [%rd1], 4;
      cp.async.commit_group;
      cp.async.ca.shared.global [4], [%rd1], 4;
      cp.async.commit_group;
      cp.async.wait_group 1;
      cp.async.wait_group 0;
      ret;)",
                     kWide, {.grid = {}, .shared = 8});
  EXPECT_THAT(run.cycles(), ElementsAre(5, 9, 10, 11, 12, 109, 111, 112));
}

/// Operations that need nothing from each other.
std::string independent(unsigned count, const std::string& form) {
  std::string text;
  for (unsigned i = 0; i < count; ++i) text += form + " %f" + std::to_string(i) + ", %f29;\n";
  for (unsigned i = 0; i < count; ++i)
    text += "@%p1 st.shared.f32 [0], %f" + std::to_string(i) + ";\n";
  return text + "ret;";
}

TEST(Scheduler, WaitsForACollectorOfABusyUnit) {
  // The unit starts one every 8 cycles from 5 on, and frees its collector a cycle later.
  const IssueLog run(independent(5, "ex2.approx.ftz.f32"), {"latency.sfu=8"});
  const std::vector<Cycle> cycles = run.cycles();
  EXPECT_THAT(std::vector(cycles.begin(), cycles.begin() + 5), ElementsAre(5, 6, 7, 14, 22));
  EXPECT_EQ(run.stalls("execution_busy"), 6 + 7);
}

TEST(Scheduler, AFullCollectorStopsNeitherOtherPipesNorOtherSubCores) {
  // Warp 0 clogs its special function unit for thousands of cycles. Warp 2 shares its scheduler and
  // warp 1 does not; each then adds at the integer latency.
  const std::string body = "setp.ge.u32 %p2, %tid.x, 32; @%p2 bra ADD;\n" +
                           independent(8, "ex2.approx.ftz.f32") +
                           "\nADD:" + repeat(30, "add.u32 %r1, %r1, 1;") + "ret;";
  const IssueLog run(body, kWide + Settings{"sm.schedulers=2", "lanes.sfu=0.0625"}, warps(3));
  const Pc first_add = 2 + 2 * 8 + 1;
  ASSERT_EQ(run.cycles_at(first_add).size(), 2);
  for (size_t warp = 0; warp < 2; ++warp) {
    EXPECT_EQ(run.cycles_at(first_add + 29)[warp] - run.cycles_at(first_add)[warp], 29 * 4);
  }
  EXPECT_GT(run.statistics["cycles"], 7 * 512);
}

TEST(Scheduler, TooFewBanksAreNamedAsTheCause) {
  const std::string body = repeat(50, "fma.rn.f32 %f1, %f1, %f2, %f3;") + "ret;";
  const IssueLog wide(body, kWide + Settings{"register_file.banks=4"}, warps(8));
  const IssueLog narrow(body,
                        kWide + Settings{"register_file.banks=1", "register_file.read_ports=1",
                                         "scheduler.policy=lrr"},
                        warps(8));
  EXPECT_EQ(wide.stalls("register_banks"), 0);
  // Three reads through one port: of every three slots, two are lost.
  EXPECT_NEAR(narrow.statistics["cycles"], 3 * 400, 30);
  EXPECT_NEAR(narrow.stalls("register_banks"), 2 * 400, 30);
}

TEST(Scheduler, ThePolicyDecidesTheOrder) {
  const std::string body = independent(3, "neg.f32");
  const auto first_six = [&](const std::string& policy) {
    // One bundle fills a buffer, so warp 1 has its instructions a cycle after warp 0.
    const Settings settings =
        kWide + Settings{"fetch.buffer_entries=4", "scheduler.policy=" + policy};
    const std::vector<unsigned> order = IssueLog(body, settings, warps(2)).warps();
    return std::vector(order.begin(), order.begin() + 6);
  };
  EXPECT_THAT(first_six("lrr"), ElementsAre(0, 1, 0, 1, 0, 1));
  // Warp 0's first store waits until cycle 9 for its value, so warp 1 takes over in cycle 8.
  EXPECT_THAT(first_six("gto"), ElementsAre(0, 0, 0, 1, 1, 1));
}

TEST(Scheduler, ServesMoreWarpsThanFitInAWord) {
  // The unit takes an operation every other cycle.
  const IssueLog run("mov.u32 %r1, 1; add.u32 %r1, %r1, 1; ret;",
                     {"warp.width=1", "warp.logical_width=1", "lanes.int=0.5", "latency.int=1000",
                      "register_file.collectors=1", "scheduler.policy=oldest"},
                     {.grid = {}, .block = {150}});
  const std::vector<Cycle> moves = run.cycles_at(0);
  ASSERT_EQ(moves.size(), 150);
  // Each takes the collector a cycle after the one before has started.
  for (size_t warp = 1; warp < 150; ++warp) ASSERT_EQ(moves[warp], 5 + 2 * warp - 1) << warp;
  EXPECT_EQ(run.cycles_at(1).back(), 5 + 2 * 149 + 1000);
}

TEST(Scheduler, ACapLetsOnlyTheOldestWarpsIssueButPassesOverABarrier) {
  const IssueLog run("add.u32 %r1, %r1, 1; add.u32 %r1, %r1, 1; bar.sync 0; ret;",
                     kWide + Settings{"scheduler.max_active_warps=1"}, warps(2));
  EXPECT_THAT(run.warps(), ElementsAre(0, 0, 0, 1, 1, 1, 0, 1));
  EXPECT_EQ(run.stalls("throttled"), 3);  // While warp 0 waits for its first add.
}

TEST(Scheduler, ANarrowWarpsWaitForTheRestOfItsLogicalWarpHasItsOwnCause) {
  const IssueLog run("shfl.sync.bfly.b32 %r1, %r1, 16, 31, -1; ret;", {"warp.width=16"});
  // The second half issues in cycle 6. It takes a cycle to the barrier unit, 22 through the shuffle
  // unit, and one back.
  EXPECT_THAT(run.cycles(), ElementsAre(5, 6, 30, 31));
  EXPECT_EQ(run.stalls("collective_wait"), 23);
  EXPECT_EQ(run.statistics["shuffle.operations"], 1);
}

const char* const kTwoLoads = R"(
      ld.param.u64 %rd1, [a];
      setp.lt.u32 %p1, %laneid, 16;
      @%p1 bra OTHER;
      ld.global.u32 %r1, [%rd1];
      add.u32 %r1, %r1, 1;
      bra JOIN;
    OTHER:
      ld.global.u32 %r1, [%rd1+4];
      add.u32 %r1, %r1, 2;
    JOIN:
      st.shared.u32 [0], %r1;
      ret;)";

TEST(Scheduler, UnderDualPathOneSideHidesTheOthersLatency) {
  const auto cycles = [](const std::string& policy) {
    const Settings settings = {"latency.global=1000", "reconvergence.policy=" + policy};
    return IssueLog(kTwoLoads, settings, {.grid = {}, .shared = 4}).statistics["cycles"];
  };
  EXPECT_NEAR(cycles("ipdom"), 2050, 50);
  EXPECT_NEAR(cycles("dual_path"), 1050, 50);
}

TEST(Scheduler, UnderDualPathBothSidesWaitForAWriteFromBeforeTheBranch) {
  const IssueLog run(R"(
      ld.param.u64 %rd1, [a];
      ld.global.u32 %r1, [%rd1];
      setp.lt.u32 %p1, %laneid, 16;
      @%p1 bra OTHER;
      add.u32 %r2, %r1, 1;
      ret;
    OTHER:
      add.u32 %r3, %r1, 2;
      ret;)",
                     kWide + Settings{"reconvergence.policy=dual_path"});
  EXPECT_EQ(run.cycles_at(4)[0], 109);
  EXPECT_GE(run.cycles_at(6)[0], 110);
}

}  // namespace
}  // namespace heddle::test
