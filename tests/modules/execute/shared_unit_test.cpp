#include <gmock/gmock.h>

#include "tests/harness/issue_log.hpp"

namespace heddle::test {
namespace {

/// The cycles that ten more dependent additions take in each of `warps` warps.
uint64_t ten_more_additions(unsigned warps, const std::string& lanes) {
  const auto cycles = [&](unsigned additions) {
    const IssueLog run(repeat(additions, "add.f64 %fd1, %fd1, %fd1;") + "ret;",
                       {"sm.schedulers=4", "latency.fp64=40", "lanes.fp64=" + lanes},
                       {.grid = {}, .block = {32 * warps}});
    EXPECT_EQ(run.statistics["execute.fp64.operations"], additions * warps);
    return run.statistics["cycles"];
  };
  return cycles(20) - cycles(10);
}

TEST(SharedUnit, OneWarpHasAllItsLanes) {
  // Two lanes take a warp in 16 cycles, where half a lane would need 64.
  EXPECT_EQ(ten_more_additions(1, "0.5"), 10 * 40);
  EXPECT_EQ(ten_more_additions(1, "0.125"), 10 * 64);
}

TEST(SharedUnit, SchedulersTakeTurns) {
  EXPECT_EQ(ten_more_additions(2, "0.5"), 10 * 40);
  EXPECT_EQ(ten_more_additions(4, "0.5"), 10 * 4 * 16);
  EXPECT_EQ(ten_more_additions(4, "1"), 10 * 40);
}

}  // namespace
}  // namespace heddle::test
