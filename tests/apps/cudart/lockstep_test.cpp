// Warp-synchronous and spinning code, as nvcc compiles it, on machines that are hard on it.
#include "tests/apps/cudart/toolkit.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;

TEST_F(CudaTest, CodeThatCountsOnLockstepFailsOnlyWhereThereIsNone) {
  const std::string program = compiled({"tests/programs/lockstep.cu"});
  for (const std::string choice : {" 1", " 2", " 3", " 4"}) {
    EXPECT_EQ(exec("", program + choice).status, 0) << choice;
    for (const std::string mode : {"", " --set load_store.pack_warps=false", " --functional"}) {
      const ShellResult narrow = exec("--set warp.width=8" + mode, program + choice);
      // One that is lucky may pass, as when warps that share the memory pipe keep in step.
      if (narrow.status == 0 && (choice != " 1" || mode.empty())) continue;
      EXPECT_THAT(narrow.err, HasSubstr("[lockstep]")) << choice << mode;
    }
  }
}

TEST_F(CudaTest, LocksFlagsAndGridBarriersPassAtAnyWidthAndUnderACap) {
  const std::string program = compiled({"tests/programs/lockstep.cu"});
  for (const std::string machine :
       {"warp.width=4", "warp.width=8 --functional", "warp.width=16", "reconvergence.policy=none",
        "scheduler.max_active_warps=1 --set sm.schedulers=1"}) {
    const ShellResult ran = exec("--max-cycles 50000000 --set " + machine, program);
    EXPECT_EQ(ran.status, 0) << machine << ran;
  }
}

}  // namespace
}  // namespace heddle::test
