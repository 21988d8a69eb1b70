// Faults, hangs, findings and the services that all SMs share come out the same in every way.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "tests/causality/trial.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr unsigned kBlocks = 4;

class Verdict : public testing::TestWithParam<Timing> {
 protected:
  /// Each block has an SM of its own. %rd0 is the buffer, %r0 the thread and %r1 the block.
  static Trial trial_of(const std::string& body, unsigned threads = 1) {
    return {
        .ptx = kernel_with(
            "ld.param.u64 %rd0, [a]; mov.u32 %r0, %tid.x; mov.u32 %r1, %ctaid.x;\n" + body,
            R"(.extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 v);
                   .extern .func (.param .b64 p) malloc(.param .b64 bytes);
                   .extern .func free(.param .b64 p);
                   .global .b8 format[3] = {37, 117, 0};)"),
        .machine = {"gpu.sm_count=4", "dispatch.latency=145", "clock.core_mhz=1000",
                    "memory.model=hierarchy", "l2.slices=2", "l2.size=16KiB", "dram.channels=1"},
        .shape = {{kBlocks}, {threads}},
        .timing = GetParam()};
  }

  static bool is_timed() { return GetParam() == Timing::timed; }
  static std::string fault_of(const Trial& trial) {
    return run_every_way(trial).record.at("fault");
  }
};

INSTANTIATE_TEST_SUITE_P(Timings, Verdict, testing::Values(Timing::timed, Timing::functional));

/// Block 3 goes on at once, and each block before it 10 cycles later.
const std::string kLastBlockFirst =
    "sub.u32 %r2, 3, %r1; mul.lo.u32 %r2, %r2, 10; nanosleep.u32 %r2;";

/// Prints the block's number.
const std::string kPrint = R"({ .local .align 8 .u32 number; .param .b64 f, v; .param .b32 n;
      st.local.u32 [number], %r1; cvta.local.u64 %rd3, number; cvta.global.u64 %rd4, format;
      st.param.b64 [f], %rd4; st.param.b64 [v], %rd3; call (n), vprintf, (f, v); })";

TEST_P(Verdict, OfFaultsInSeveralSmsTheEarliestIsReported) {
  const std::string fault = fault_of(trial_of(kLastBlockFirst + "trap;"));
  EXPECT_THAT(fault, HasSubstr(is_timed() ? "block (3,0,0)" : "trap"));
}

TEST_P(Verdict, AFaultStopsTheOtherSmsAtOnePoint) {
  for (const char* mistake : {"st.global.u32 [%rd0+-4096], 0;", "atom.add.u32 %r3, [%rd0+2], 1;"}) {
    Trial trial = trial_of(fmt::format(R"(mad.wide.u32 %rd1, %r1, 4, %rd0; mov.u32 %r5, 0;
      WORK:
        add.u32 %r5, %r5, 1; st.global.u32 [%rd1+128], %r5; red.global.add.u32 [%rd0], 1; {}
        mad.lo.u32 %r6, %r1, 100, %r5; setp.eq.u32 %p0, %r6, 220; @%p0 {}
        setp.lt.u32 %p1, %r5, 40; @%p1 bra WORK;)",
                                       kPrint, mistake));
    trial.launches = 2;
    EXPECT_THAT(fault_of(trial), HasSubstr("block (2,0,0)"));
  }
}

TEST_P(Verdict, TheCycleLimitFindsEveryThreadInOnePlace) {
  Trial trial =
      trial_of("AGAIN: atom.global.add.u32 %r2, [%rd0], 1; st.u32 [%rd0+4], %r2; bra AGAIN;");
  trial.max_cycles = 3001;
  EXPECT_THAT(fault_of(trial), HasSubstr("limit of 3001 cycles"));
}

TEST_P(Verdict, ADeadlockInSomeBlocksIsReported) {
  const Outcome outcome = run_every_way(trial_of(R"(
      red.global.add.u32 [%rd0], 1; and.b32 %r2, %r1, 1; setp.eq.u32 %p0, %r2, 0; @%p0 ret;
      shr.u32 %r3, %r0, 5; bar.sync %r3;)",
                                                 64));
  EXPECT_THAT(outcome.record.at("fault"), AllOf(HasSubstr("deadlock"), HasSubstr("(1,0,0)")));
  EXPECT_GE(outcome.memory[0], is_timed() ? kBlocks * 64 : 64);
}

/// The watchdog first looks after a million cycles, which pass quickly while warps sleep.
std::string wait_for(const char* word, const char* value) {
  return fmt::format(R"({{ SPIN: nanosleep.u32 20000; ld.volatile.global.u32 %r3, [{}];
      setp.ne.u32 %p0, %r3, {}; @%p0 bra SPIN; }})",
                     word, value);
}

TEST_P(Verdict, BlocksThatWaitForEachOtherAreALivelock) {
  const Trial trial = trial_of("mad.wide.u32 %rd1, %r1, 4, %rd0; xor.b64 %rd2, %rd1, 4;" +
                               wait_for("%rd2", "1") + "st.volatile.global.u32 [%rd1], 1;");
  const Outcome alone = run(trial);
  EXPECT_THAT(alone.record.at("fault"), AllOf(HasSubstr("livelock"), HasSubstr("which stays 0")));
  EXPECT_EQ(run(trial, {.threads = 3}).record, alone.record);
  if (!is_timed()) return;
  EXPECT_EQ(run(trial, {.settings = {"simulator.run_ahead=false"}}).record, alone.record);
}

TEST(Livelock, IsNotReportedWhileTheAwaitedWriteIsOnItsWay) {
  // Whenever the watchdog looks, both blocks spin, and only a write in flight will end that.
  for (const char* model : {"memory.model=flat", "memory.model=hierarchy"}) {
    for (const char* write :
         {"st.volatile.global.u32 [%rd0], %r3;", "red.global.add.u32 [%rd0], 1;"}) {
      const Outcome outcome =
          run({.ptx = kernel_with("ld.param.u64 %rd0, [a]; mov.u32 %r1, %ctaid.x; TURN:" +
                                  wait_for("%rd0", "%r1") + "add.u32 %r3, %r3, 1;" + write +
                                  "add.u32 %r1, %r1, 2; setp.lt.u32 %p1, %r1, 60; @%p1 bra TURN;"),
               .machine = {model, "gpu.sm_count=2", "latency.global=80000",
                           "interconnect.latency=40000", "l2.slices=1", "dram.channels=1"},
               .shape = {{2}, {1}}},
              {.threads = 2});
      EXPECT_EQ(outcome.record.at("fault"), "none") << model << ": " << write;
      EXPECT_EQ(outcome.memory[0], 60);
    }
  }
}

TEST_P(Verdict, OutputComesInTheOrderOfSimulatedTime) {
  std::string output = run_every_way(trial_of(kLastBlockFirst + kPrint)).output;
  if (!is_timed()) std::ranges::sort(output, std::greater());
  EXPECT_EQ(output, "3210");
}

TEST_P(Verdict, OutputFollowsALockFromBlockToBlock) {
  EXPECT_EQ(run_every_way(trial_of(R"(sub.u32 %r2, 3, %r1;
      WAIT: ld.acquire.gpu.global.u32 %r3, [%rd0]; setp.ne.u32 %p0, %r3, %r2; @%p0 bra WAIT;)" +
                                   kPrint + "red.release.gpu.global.add.u32 [%rd0], 1;"))
                .output,
            "3210");
}

TEST_P(Verdict, TheSanitizerNamesTheSameCulpritsInTheSameOrder) {
  Trial trial = trial_of(kLastBlockFirst + R"(.shared .u32 word;
      st.shared.u32 [word], %r0;
      st.global.u32 [%rd0], %r20;)",
                         64);
  trial.sanitize = true;
  std::multiset<std::string> kinds;
  for (const Finding& finding : run_every_way(trial).findings) kinds.insert(finding.kind);
  EXPECT_THAT(kinds, testing::ElementsAre("shared_memory_race", "uninitialized_register"));
}

TEST_P(Verdict, MallocGivesEverySmItsOwnBlocksAndOthersCanUseThem) {
  // Each thread allocates twice and frees the first. Then it reads its neighbour's, and frees that.
  const std::string allocate =
      "{ .param .b64 n, p; st.param.b64 [n], 48; call (p), malloc, (n); ld.param.b64 %rd2, [p]; }";
  const std::string release = "{ .param .b64 p; st.param.b64 [p], %rd3; call free, (p); }";
  Dice dice(0);
  const Outcome outcome = run_every_way(trial_of(
      kLastBlockFirst + allocate + "mov.u64 %rd3, %rd2; st.u32 [%rd3], -1;" + allocate + release +
      "st.u32 [%rd2], %r1; mad.wide.u32 %rd1, %r1, 8, %rd0; st.u64 [%rd1+128], %rd2; mov.u32 %r60, "
      "0;" +
      grid_barrier("FILLED", dice) +
      "xor.b64 %rd4, %rd1, 8; ld.u64 %rd3, [%rd4+128]; ld.u32 %r3, [%rd3]; st.u32 [%rd1+256], "
      "%r3;" +
      release));
  ASSERT_FALSE(outcome.fault) << outcome.fault->what();
  for (unsigned block = 0; block < kBlocks; ++block) {
    EXPECT_EQ(outcome.memory[64 + 2 * block], block ^ 1);
  }
}

}  // namespace
}  // namespace heddle::test
