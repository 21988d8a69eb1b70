#include <gmock/gmock.h>

#include "tests/harness/gpu.hpp"

namespace heddle::test {
namespace {

constexpr Dim3 kGrid{2, 3, 2};
constexpr Dim3 kBlock{5, 3, 3};
constexpr unsigned kThreads = 45;

/// What each thread of the grid reads from `name`, in the order of blocks and then threads.
std::vector<uint32_t> read_everywhere(const std::string& name, const Settings& settings = {}) {
  TestGpu gpu(Settings{"gpu.sm_count=4"} + settings);
  const Address out = gpu.zeros(4 * kGrid.volume() * kThreads);
  gpu.run(kernel_with(R"(
      mad.lo.u32 %r1, %ctaid.z, 3, %ctaid.y; mad.lo.u32 %r1, %r1, 2, %ctaid.x;
      mad.lo.u32 %r2, %tid.z, 3, %tid.y; mad.lo.u32 %r2, %r2, 5, %tid.x;
      mad.lo.u32 %r1, %r1, 45, %r2;
      ld.param.u64 %rd1, [a]; mad.wide.u32 %rd1, %r1, 4, %rd1;
      mov.u32 %r3, )" +
                      name + "; st.global.u32 [%rd1], %r3; ret;"),
          {kGrid, kBlock, 200}, {out}, Timing::timed);
  return gpu.download<uint32_t>(out, kGrid.volume() * kThreads);
}

TEST(SpecialRegisters, DescribeTheLaunchAndTheMachine) {
  const std::vector<std::pair<std::string, uint32_t>> values = {
      {"%ntid.x", 5},          {"%ntid.y", 3},   {"%ntid.z", 3},
      {"%nctaid.x", 2},        {"%nctaid.y", 3}, {"%nctaid.z", 2},
      {"%nsmid", 4},           {"%nwarpid", 64}, {"%dynamic_smem_size", 200},
      {"%cluster_nctarank", 1}};
  for (const auto& [name, value] : values)
    EXPECT_THAT(read_everywhere(name), testing::Each(value)) << name;
}

TEST(SpecialRegisters, ThreadsAreNumberedWithXFastestAtEveryWidth) {
  using Rule = uint32_t (*)(uint32_t block, uint32_t thread);
  const std::vector<std::pair<std::string, Rule>> rules = {
      {"%smid", [](uint32_t block, uint32_t) { return block % 4; }},
      {"%laneid", [](uint32_t, uint32_t t) { return t % 32; }},
      {"%warpid", [](uint32_t, uint32_t t) { return t / 32; }},
      {"%lanemask_eq", [](uint32_t, uint32_t t) { return 1U << t % 32; }},
      {"%lanemask_le", [](uint32_t, uint32_t t) { return ~0U >> (31 - t % 32); }},
      {"%lanemask_ge", [](uint32_t, uint32_t t) { return ~0U << t % 32; }},
      {"%lanemask_gt", [](uint32_t, uint32_t t) { return ~1U << t % 32; }}};
  for (const char* width : {"warp.width=4", "warp.width=32", "warp.width=64"}) {
    for (const auto& [name, rule] : rules) {
      const std::vector<uint32_t> read = read_everywhere(name, {width, "dispatch.latency=50"});
      for (uint32_t i = 0; i < read.size(); ++i)
        ASSERT_EQ(read[i], rule(i / kThreads, i % kThreads)) << name << " of " << i;
    }
  }
}

}  // namespace
}  // namespace heddle::test
