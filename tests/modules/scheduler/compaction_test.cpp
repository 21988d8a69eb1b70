// Lanes packed across warps, under both policies.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/harness/issue_log.hpp"
#include "tests/harness/random_kernel.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;

/// Six operations, then `first` and a jump for half of each warp's lanes, and `second` for the
/// others. With a `shift` of 5, neighbouring warps take opposite halves; with 10, the same.
std::string parting(const std::string& first, const std::string& second, unsigned shift = 5) {
  return fmt::format(R"(
      mov.u32 %r1, %tid.x;
      shr.u32 %r2, %r1, {};
      xor.b32 %r2, %r2, %r1;
      and.b32 %r2, %r2, 1;
      setp.ne.u32 %p1, %r2, 0;
      @%p1 bra SECOND;
      {} bra JOIN;
    SECOND: {}
    JOIN: ret;)",
                     shift, first, second);
}

const std::string kAdd = "add.u32 %r3, %r3, 1;";
const std::string kBothSides = parting(repeat(3, kAdd), repeat(2, kAdd));

class Compaction : public testing::TestWithParam<std::string> {
 protected:
  static Settings packing() { return {"compaction.policy=" + GetParam()}; }
  static IssueLog run(const std::string& body, unsigned warps, const Settings& settings = {}) {
    return IssueLog(body, packing() + settings, {.grid = {}, .block = {32 * warps}, .shared = 4});
  }
  static uint64_t saved(const IssueLog& log) { return log.statistics["compaction.saved_slots"]; }
};

INSTANTIATE_TEST_SUITE_P(Policies, Compaction, testing::Values("block", "large_warp"));

TEST_P(Compaction, OppositeHalvesShareASlotAndItsResult) {
  for (const char* model : {"register_file.model=booked", "register_file.model=arbitrated"}) {
    const IssueLog log = run(kBothSides, 2, {model});
    EXPECT_EQ(saved(log), 4 + 2);
    EXPECT_EQ(log.statistics["issue_slots.issued"], 2 * 7 + 4 + 2);
    EXPECT_EQ(log.statistics["warp_instructions"], 2 * 13);
    EXPECT_EQ(log.statistics["compaction.active_lanes"], log.statistics["compaction.issued_lanes"]);
    const Cycle first = log.cycles_at(6)[0];
    EXPECT_THAT(log.cycles_at(6), testing::ElementsAre(first, first));
    EXPECT_THAT(log.cycles_at(7), testing::ElementsAre(first + 4, first + 4));
  }
}

TEST_P(Compaction, TheFullestColumnSetsTheSlots) {
  EXPECT_EQ(saved(run(parting(repeat(3, kAdd), repeat(2, kAdd), 10), 2)), 0);
  EXPECT_EQ(saved(run(kBothSides, 3)), 1 * 6);
  EXPECT_EQ(saved(run(kBothSides, 8)), 4 * 6);
}

TEST_P(Compaction, OnlyTheWarpsOfOneSchedulerAndOneBlockArePacked) {
  // Warps 0 and 2 take the same half.
  EXPECT_EQ(saved(run(kBothSides, 4, {"sm.schedulers=2"})), 0);
  EXPECT_EQ(saved(IssueLog(kBothSides, packing(), {.grid = {2}})), 0);
}

TEST_P(Compaction, AnAccessIssuesWarpByWarp) {
  const IssueLog log = run(parting("ld.shared.u32 %r4, [%r8];", kAdd), 2);
  EXPECT_EQ(saved(log), 2);  // The jump and the addition.
  EXPECT_NE(log.cycles_at(6)[0], log.cycles_at(6)[1]);
}

TEST_P(Compaction, ARiderFetchesNothing) {
  const std::string body = parting(repeat(100, kAdd), kAdd);
  const IssueLog alone(body, {}, {.grid = {}, .block = {64}});
  EXPECT_LT(run(body, 2).statistics["decode.instructions"],
            alone.statistics["decode.instructions"] - 80);
}

TEST_P(Compaction, ALoopPacksTheLanesThatStayInIt) {
  // One lane of each warp, each in another column, goes round ten times more.
  const IssueLog log = run(R"(
      mov.u32 %r1, %laneid; mov.u32 %r2, %warpid;
      setp.eq.u32 %p1, %r1, %r2;
      selp.u32 %r3, 11, 1, %p1;
    LOOP: sub.u32 %r3, %r3, 1; setp.ne.u32 %p2, %r3, 0; @%p2 bra LOOP;
      ret;)",
                           4);
  EXPECT_EQ(saved(log), 3 * 10 * 3);
}

TEST_P(Compaction, WaitsForAMemberAtACollectiveOnlySoLong) {
  const std::string meet = "bar.warp.sync -1;";
  const auto cycles = [&](const char* patience) {
    return run(parting(meet, meet), 2, {"reconvergence.policy=its", patience}).statistics["cycles"];
  };
  EXPECT_EQ(cycles("compaction.patience=500") - cycles("compaction.patience=100"), 400);
}

TEST_P(Compaction, BarriersOnBothSidesOfABranchMeet) {
  const IssueLog log = run(R"(
      setp.lt.u32 %p1, %tid.x, 64; @%p1 bra EARLY;
      bar.sync 1, 128; bar.sync 2, 128; ret;
    EARLY: bar.arrive 1, 128; bar.sync 2, 128; ret;)",
                           4);
  EXPECT_EQ(log.statistics["barrier.arrivals"], 8);
}

TEST_P(Compaction, EveryThreadGetsItsTurnAtALock) {
  const std::string body = R"(
      ld.param.u64 %rd1, [a];
    TRY: atom.global.acquire.gpu.cas.b32 %r1, [%rd1], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra TRY;
      ld.volatile.global.u32 %r2, [%rd1+4]; add.u32 %r2, %r2, 1; st.volatile.global.u32 [%rd1+4], %r2;
      st.release.gpu.global.u32 [%rd1], 0;
      ret;)";
  for (const char* cap : {"scheduler.max_active_warps=0", "scheduler.max_active_warps=1"}) {
    TestGpu gpu(packing() + Settings{"reconvergence.policy=its", "latency.global=10", cap});
    const Address words = gpu.zeros(8);
    gpu.run(kernel_with(body), {.grid = {2}, .block = {72}}, {words}, Timing::timed);
    EXPECT_EQ(gpu.download<uint32_t>(words, 2)[1], 2 * 72);
  }
}

TEST_P(Compaction, RandomKernelsGiveTheirAnswersUnderEveryStack) {
  constexpr unsigned kThreads = 160;
  const std::vector<std::string> stacks = {"ipdom", "its", "thread_frontier", "none"};
  uint64_t slots = 0;
  for (uint32_t seed = 0; seed < 24; ++seed) {
    const RandomKernel kernel(seed, {.statements = 20, .gotos = seed % 3 == 0});
    TestGpu gpu(packing() + Settings{"reconvergence.policy=" + stacks[seed % stacks.size()]});
    const std::vector<uint32_t> expected = kernel.expected(kThreads, 7);
    const Address out = gpu.zeros(4 * expected.size());
    slots += gpu.run(kernel.ptx(), {.grid = {}, .block = {kThreads}}, {out, 7}, Timing::timed)
                 .statistics["compaction.saved_slots"];
    EXPECT_EQ(gpu.download<uint32_t>(out, expected.size()), expected) << seed;
  }
  EXPECT_GT(slots, 0);
}

TEST_P(Compaction, RefusesWhatItCannotModel) {
  for (const char* other : {"reconvergence.policy=dual_path", "register_file.cache_entries=2"}) {
    EXPECT_THAT([&] { const TestGpu gpu(packing() + Settings{other}); },
                testing::ThrowsMessage<InputError>(HasSubstr("set compaction.policy=none or")));
  }
}

const char* const kOneSleeps = R"(
      setp.ge.u32 %p1, %tid.x, 32;
      @%p1 nanosleep.u32 1000;
      setp.eq.u32 _, %r8, 0;
      @%p2 bra NEXT;
    NEXT: ret;)";

TEST(BlockCompaction, AWarpWaitsAtABranchForTheLast) {
  const IssueLog log(kOneSleeps, {"compaction.policy=block", "clock.core_mhz=1000"},
                     {.grid = {}, .block = {64}});
  const std::vector<Cycle> branches = log.cycles_at(3);
  EXPECT_GT(branches[1], branches[0] + 1000);
  EXPECT_EQ(log.statistics["compaction.wait_cycles"], branches[1] - branches[0]);
  EXPECT_EQ(log.cycles_at(4)[0], branches[1] + 1);
  EXPECT_GT(log.stalls("compaction"), 990);
}

TEST(LargeWarp, ItsRowsKeepInStep) {
  const auto pcs = [](const char* size) {
    const IssueLog log(kOneSleeps, {"compaction.policy=large_warp", size},
                       {.grid = {}, .block = {64}});
    std::string order;
    for (const IssueLog::Issue& issue : log.issues) order += std::to_string(issue.pc);
    return order;
  };
  EXPECT_EQ(pcs("compaction.large_warp_threads=64"), "0011223344");
  EXPECT_THAT(pcs("compaction.large_warp_threads=32"), testing::EndsWith("4234"));
}

}  // namespace
}  // namespace heddle::test
