// A spinning warp never starves the one that it waits for.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/harness/gpu.hpp"

namespace heddle::test {
namespace {

/// All warps but number `worker` run `wait`, until that one has run `signal`. Gives the cycles.
Cycle wait_for(unsigned worker, const std::string& wait, const std::string& signal,
               const Settings& settings, unsigned threads = 128) {
  DeviceOptions options;
  options.max_cycles = 2'000'000;
  TestGpu gpu(settings, options);
  const std::string body = fmt::format(R"(
      ld.param.u64 %rd0, [a]; setp.eq.u32 %p0, %tid.x, 0; @%p0 mbarrier.init.shared.b64 [gate], 32;
      bar.sync 0; setp.ne.u32 %p0, %warpid, {}; @%p0 bra WAIT;
      mov.u32 %r1, 0;
    WORK: add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 300; ld.shared.u32 %r2, [gate]; @%p1 bra WORK;
      {} ret;
    WAIT: {} @!%p1 bra WAIT;
      ret;)",
                                       worker, signal, wait);
  gpu.run(kernel_with(body, ".shared .align 8 .b64 gate; .shared .u32 flag;"),
          {.grid = {}, .block = {threads}}, {gpu.zeros(256)}, Timing::timed);
  return gpu.device.cycles();
}

TEST(Progress, UnderACapEveryKindOfSpinGivesUpItsPlace) {
  const std::string set = "st.volatile.global.u32 [%rd0], 1 << 30;";
  const std::string is_set = "setp.ge.u32 %p1, %r1, 1 << 30;";
  const std::vector<std::pair<std::string, std::string>> spins = {
      {"ld.acquire.gpu.u32 %r1, [%rd0];" + is_set, set},
      {"atom.global.add.u32 %r1, [%rd0], 1;" + is_set, set},
      {"ld.volatile.u32 %r2, [%rd0+4]; ld.volatile.u32 %r1, [%rd0]; nanosleep.u32 20;" + is_set,
       set},
      {"mbarrier.test_wait.parity.shared.b64 %p1, [gate], 0;",
       "mbarrier.arrive.shared.b64 _, [gate];"}};
  for (const auto& [wait, signal] : spins) {
    for (const char* cap : {"scheduler.max_active_warps=1", "scheduler.max_active_warps=2"}) {
      EXPECT_NO_THROW(wait_for(3, wait, signal, {cap})) << wait << cap;
    }
  }
}

const char* const kPoll = "ld.volatile.shared.u32 %r1, [flag]; setp.ne.u32 %p1, %r1, 0;";
const char* const kSet = "st.volatile.shared.u32 [flag], 1;";

TEST(Progress, NoPolicyLetsSpinnersTakeEverySlot) {
  for (const std::string policy : {"gto", "gty", "oldest", "two_level", "lrr", "ccws"}) {
    for (const unsigned worker : {0, 31}) {
      EXPECT_NO_THROW(wait_for(worker, kPoll, kSet, {"scheduler.policy=" + policy}, 1024))
          << policy << worker;
    }
  }
}

TEST(Progress, NorDoTheyWhenArithmeticIsAwaitedUntilItComesBack) {
  for (const unsigned worker : {0, 31}) {
    EXPECT_NO_THROW(wait_for(worker, kPoll, kSet, {"register_file.model=arbitrated"}, 1024));
  }
}

TEST(Progress, NorDoTheWarpsThatShareAStack) {
  for (const char* packing : {"compaction.policy=block", "compaction.policy=large_warp"}) {
    for (const unsigned worker : {0, 3})
      EXPECT_NO_THROW(wait_for(worker, kPoll, kSet, {packing})) << packing;
  }
}

TEST(Progress, WhileNobodyStarvesThePolicyAloneDecides) {
  EXPECT_EQ(wait_for(3, kPoll, kSet, {}),
            wait_for(3, kPoll, kSet, {"scheduler.yield_after_polls=16777216"}));
}

}  // namespace
}  // namespace heddle::test
