#include <gmock/gmock.h>

#include "tests/harness/gpu.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;

class Barriers : public testing::TestWithParam<std::tuple<unsigned, std::string>> {
 protected:
  /// %r1 is the thread's number and %r2 the address of its word of shared memory. Each thread that
  /// gets to the end stores %r3. Both ways of running must agree.
  std::vector<uint32_t> run(const std::string& body, unsigned threads) {
    const std::string ptx = kernel_with("mov.u32 %r1, %tid.x; shl.b32 %r2, %r1, 2;\n" + body +
                                        "\nld.param.u64 %rd0, [a]; mad.wide.u32 %rd0, %r1, 4, "
                                        "%rd0; st.global.u32 [%rd0], %r3;\nRETURN: ret;");
    std::vector<std::vector<uint32_t>> results;
    for (const Timing timing : {Timing::functional, Timing::timed}) {
      const Address out = gpu.zeros(uint64_t{4} * threads);
      gpu.run(ptx, {{}, {threads}, 4096}, {out}, timing);
      results.push_back(gpu.download<uint32_t>(out, threads));
    }
    EXPECT_EQ(results[0], results[1]);
    return results[0];
  }

  TestGpu gpu{{"sm.schedulers=4", "warp.width=" + std::to_string(std::get<0>(GetParam())),
               "reconvergence.policy=" + std::get<1>(GetParam())}};
};

INSTANTIATE_TEST_SUITE_P(WidthsAndPolicies, Barriers,
                         testing::Combine(testing::Values(2, 32, 64),
                                          testing::Values("ipdom", "its", "dual_path",
                                                          "thread_frontier", "none")));

TEST_P(Barriers, BackToBackNoWarpReentersTheOldOne) {
  // In each of 8 rounds every thread adds one, so between two barriers the sum is known exactly.
  EXPECT_THAT(run(R"(
    LOOP:
      red.shared.add.u32 [0], 1;
      bar.sync 0; bar.sync 0;
      ld.shared.u32 %r4, [0]; add.u32 %r3, %r3, %r4;
      bar.sync 0;
      add.u32 %r5, %r5, 1; setp.lt.u32 %p1, %r5, 8; @%p1 bra LOOP;)",
                  1000),
              Each(36'000));
}

TEST_P(Barriers, OneThatLacksOnlyThreadsThatHaveReturnedOpens) {
  for (const unsigned stay : {5, 32, 70}) {
    for (const std::string leave : {"@%p1 exit;", "@%p1 bra RETURN;"}) {
      const std::vector<uint32_t> out =
          run("setp.ge.u32 %p1, %r1, " + std::to_string(stay) + ";" + leave +
                  "red.shared.add.u32 [0], 1; bar.sync 0; ld.shared.u32 %r3, [0];",
              128);
      for (unsigned thread = 0; thread < 128; ++thread)
        ASSERT_EQ(out[thread], thread < stay ? stay : 0);
    }
  }
}

TEST_P(Barriers, ReductionsCountThreads) {
  EXPECT_THAT(run(R"(
      setp.lt.u32 %p1, %r1, 41; setp.lt.u32 %p2, %r1, 1000;
      bar.red.popc.u32 %r3, 0, !%p1;
      bar.red.and.pred %p3, 1, %p1; @%p3 add.u32 %r3, %r3, 100;
      barrier.cta.red.and.aligned.pred %p3, 1, 96, %p2; @%p3 add.u32 %r3, %r3, 1000;
      bar.red.or.pred %p3, 2, %p1; @%p3 add.u32 %r3, %r3, 10000;
      bar.red.or.pred %p3, 2, !%p2; @%p3 add.u32 %r3, %r3, 100000;)",
                  90),
              Each(11'049));
}

TEST_P(Barriers, AProducerAndAConsumerPassValuesWhileOtherWarpsLeave) {
  // Warp 1 produces 1 to 4 in turn and warp 0 adds them up. Warps 2 and 3 take no part.
  const std::vector<uint32_t> out = run(R"(
      setp.ge.u32 %p1, %r1, 64; @%p1 exit;
      setp.lt.u32 %p1, %r1, 32; @%p1 bra CONSUME;
    PRODUCE:
      add.u32 %r5, %r5, 1; st.shared.u32 [%r2], %r5;
      bar.arrive 1, 64; bar.sync 2, 64;
      setp.lt.u32 %p2, %r5, 4; @%p2 bra PRODUCE;
      bra RETURN;
    CONSUME:
      bar.sync 1, 64;
      ld.shared.u32 %r5, [%r2+128]; add.u32 %r3, %r3, %r5;
      bar.arrive 2, 64;
      setp.lt.u32 %p2, %r5, 4; @%p2 bra CONSUME;)",
                                        128);
  EXPECT_THAT(std::vector(out.begin(), out.begin() + 32), Each(10));
}

TEST_P(Barriers, WarpsMayMeetAtDifferentInstructions) {
  EXPECT_THAT(run(R"(
      setp.lt.u32 %p1, %r1, 32; @%p1 bra FIRST;
      red.shared.add.u32 [0], 1; barrier.sync 0; ld.shared.u32 %r3, [0];
      bra DONE;
    FIRST:
      red.shared.add.u32 [0], 100; barrier.sync 0; ld.shared.u32 %r3, [0];
    DONE:)",
                  96),
              Each(3264));
}

TEST_P(Barriers, ADeadlockSaysWhatEachWarpWaitsFor) {
  const std::string ptx = kernel_with(
      "setp.lt.u32 %p1, %tid.x, 64; @%p1 bra LOW;\nbar.sync 1; ret;\nLOW: bar.sync 2; ret;");
  for (const Timing timing : {Timing::functional, Timing::timed}) {
    const LaunchResult result =
        gpu.device.launch(gpu.prepare(ptx, {.grid = {}, .block = {96}}), timing);
    ASSERT_TRUE(result.fault);
    EXPECT_EQ(result.fault->kind(), FaultKind::deadlock);
    EXPECT_THAT(result.fault->what(), AllOf(HasSubstr("barrier 1, where 1 of 3 warps"),
                                            HasSubstr("barrier 2, where 2 of 3 warps"),
                                            HasSubstr("line 8"), HasSubstr("line 9")));
  }
}

TEST(Barrier, ANumberBeyondFifteenInARegisterIsAFault) {
  TestGpu gpu;
  const LaunchResult result =
      gpu.device.launch(gpu.prepare(kernel_with("mov.u32 %r1, 16; bar.sync %r1; ret;")));
  ASSERT_TRUE(result.fault);
  EXPECT_THAT(result.fault->what(), HasSubstr("no barrier 16"));
}

}  // namespace
}  // namespace heddle::test
