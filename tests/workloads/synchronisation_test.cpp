// The bundled workloads serve sweeps and lessons, so none may rely on the lockstep of 32 lanes.
#include <gmock/gmock.h>

#include "runtime/bundled.hpp"
#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

class Workload : public testing::TestWithParam<std::string> {
 protected:
  static void expect_clean(const std::string& options) {
    const ShellResult result =
        Workspace().shell("heddle run --functional " + GetParam() + " " + options);
    EXPECT_EQ(result.status, 0) << options << "\n" << result;
    EXPECT_THAT(result.err, testing::Not(testing::HasSubstr("warning"))) << options;
  }
};

TEST_P(Workload, GivesTheSameAnswersOnNarrowAndWideWarps) {
  expect_clean("--set warp.width=4");
  expect_clean("--set warp.width=64 --set reconvergence.policy=ipdom");
}

TEST_P(Workload, IsCleanUnderTheSanitizer) { expect_clean("--sanitize"); }

INSTANTIATE_TEST_SUITE_P(Bundled, Workload, testing::ValuesIn(bundled_names(Bundle::workload)),
                         [](const auto& workload) { return workload.param; });

}  // namespace
}  // namespace heddle::test
