// Two issue slots a cycle, in both register files. The first operation issues in cycle 5.
#include <gmock/gmock.h>

#include "tests/harness/issue_log.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

// They write no register, so nothing depends on them.
const std::string kInteger = "setp.eq.u32 _, %r8, 0;";
const std::string kFloat = "setp.eq.f32 _, %f8, %f8;";

class DualIssue : public testing::TestWithParam<std::string> {
 protected:
  static Settings machine() {
    return {"scheduler.issue_width=2", "register_file.model=" + GetParam(), "lanes.int=32",
            "lanes.fp32=32"};
  }
};

INSTANTIATE_TEST_SUITE_P(Models, DualIssue, testing::Values("booked", "arbitrated"));

TEST_P(DualIssue, AWarpPairsIndependentOperationsForDifferentPipes) {
  const IssueLog run(R"(
      setp.eq.u32 _, %r8, 0;
      setp.eq.f32 _, %f8, %f8;
      setp.eq.u32 _, %r8, 0;
      add.u32 %r3, %r8, 3;     // The same pipe.
      mov.b32 %f2, %r3;        // Dependent.
      ret;)",
                     machine());
  EXPECT_THAT(run.cycles(), ElementsAre(5, 5, 6, 7, 11, 11));
  EXPECT_EQ(run.stalls("execution_busy"), 1);
  // The second slot of cycle 7, and both of 8, 9 and 10.
  EXPECT_EQ(run.stalls("execution_dependency"), 7);
  ASSERT_EQ(run.profile.stalls[4].size(), 1);
  EXPECT_EQ(run.profile.stalls[4][0].slots, 7);
  EXPECT_EQ(run.statistics["issue_slots.total"], 2 * run.statistics["cycles"]);
}

TEST_P(DualIssue, ThereIsNoThirdSlot) {
  const IssueLog run(kInteger + kFloat + "ret;", machine());
  EXPECT_THAT(run.cycles(), ElementsAre(5, 5, 6));
}

TEST_P(DualIssue, TwoWarpsShareACycle) {
  // The second warp is fetched a cycle after the first.
  const IssueLog run(kInteger + kFloat + kFloat + "ret;",
                     machine() + Settings{"scheduler.policy=lrr"}, {.grid = {}, .block = {64}});
  EXPECT_THAT(run.cycles(), ElementsAre(5, 5, 6, 6, 7, 7, 8, 8));
  EXPECT_THAT(run.warps(), ElementsAre(0, 0, 1, 0, 1, 0, 1, 1));
}

TEST_P(DualIssue, APairSharesTheReadPorts) {
  const IssueLog run(kInteger + R"(
      add.f32 %f1, %f8, %f8;   // Its read waits until cycle 6.
      add.f32 %f2, %f1, %f1;
      ret;)",
                     machine() + Settings{"register_file.banks=1", "register_file.read_ports=1"});
  EXPECT_THAT(run.cycles(), ElementsAre(5, 5, 10, 10));
  EXPECT_EQ(run.statistics["register_file.bank_conflicts"], 1);
}

TEST_P(DualIssue, SlotsAddUpWhicheverOfAPairFaults) {
  for (const std::string before : {"", "add.f32 %f1, %f8, %f8;"}) {
    TestGpu gpu(machine() + Settings{"gpu.sm_count=2", "gpu.launch_cycles=10"});
    const LaunchResult result =
        gpu.device.launch(gpu.prepare(kernel_with(before + "st.global.u32 [0], 1; ret;"), {}));
    ASSERT_TRUE(result.fault);
    uint64_t slots = result.statistics["issue_slots.issued"];
    for (const auto& [name, entry] : result.statistics.entries()) {
      if (name.starts_with("issue_slots.stalls.")) slots += entry.values[0];
    }
    EXPECT_EQ(slots, 2 * 2 * result.statistics["cycles"]) << before;
    EXPECT_EQ(slots, result.statistics["issue_slots.total"]) << before;
  }
}

}  // namespace
}  // namespace heddle::test
