// How many registers a kernel gets, and what happens to the values that do not fit.
#include <fmt/format.h>

#include <algorithm>

#include "tests/arch/lowering/fixture.hpp"

namespace heddle::test {
namespace {

/// Loads that could all start at once, each of which is added to a sum.
std::string sum_of_loads(int count) {
  std::string body;
  for (int i = 0; i < count; ++i)
    body += fmt::format("ld.global.u32 %r{0}, [%rd0+{1}]; add.u32 %r63, %r63, %r{0};", i, 4 * i);
  return body;
}

/// The numbers from 1 to `count` outlive a barrier. %r1 becomes their sum times %r0.
std::string live_across(int count, const std::string& between = "") {
  std::string before;
  std::string after = "mov.u32 %r1, 0;";
  for (int i = 0; i < count; ++i) {
    before +=
        fmt::format("st.shared.u32 [s+{1}], {2}; ld.shared.u32 %v{0}, [s+{1}];", i, 4 * i, i + 1);
    after += fmt::format("mad.lo.u32 %r1, %v{}, %r0, %r1;", i);
  }
  return ".shared .u32 s[256]; .reg .u32 %v<256>;" + before + "bar.sync 0;" + between + after;
}

std::shared_ptr<const Program> lower_with(const std::string& bounds, const std::string& body,
                                          const Settings& settings = {}) {
  std::string ptx = kernel_with(body);
  return lower(ptx.insert(ptx.find(") {") + 2, bounds + " "), kLean + settings);
}

size_t local_accesses(const Program& program) {
  return std::ranges::count_if(program.operations,
                               [](const Operation& op) { return op.is_incidental; });
}

TEST(RegisterBudget, LoadsAreHoistedWithinIt) {
  for (const unsigned budget : {16U, 32U, 48U}) {
    const unsigned registers =
        lower_with("", sum_of_loads(60), {fmt::format("lowering.register_budget={}", budget)})
            ->registers;
    EXPECT_LE(registers, budget);
    EXPECT_GT(registers, budget - 4);
  }
}

TEST(RegisterBudget, AKernelThatNeedsMoreGetsTheWholeOfItsStepOfOccupancy) {
  // 83 values and the few beside them need more than 88 registers. With 96, as with 89, an SM holds
  // five groups of 128 threads.
  const unsigned registers = lower_with("", live_across(83, sum_of_loads(60)))->registers;
  EXPECT_LE(registers, 96U);
  EXPECT_GT(registers, 92U);
}

TEST(RegisterBudget, LaunchBoundsThatNameTheBlocksSetIt) {
  // 65536 / (5 x 256) = 51.2, in steps of 8.
  const unsigned registers =
      lower_with(".maxntid 256 .minnctapersm 5", sum_of_loads(60))->registers;
  EXPECT_LE(registers, 48U);
  EXPECT_GT(registers, 44U);
  // They are not spent where that gains little.
  std::string chain = "mov.u32 %r0, %tid.x;";
  for (int i = 1; i < 60; ++i)
    chain += fmt::format("xor.b32 %r{0}, %r0, {0}; div.u32 %r63, %r63, %r{0};", i);
  EXPECT_LE(lower_with(".maxntid 256 .minnctapersm 1", chain)->registers, 32U);
}

TEST(RegisterBudget, ValuesAreMadeLateIfThatSavesRegisters) {
  std::string body = ".reg .u32 %v<80>; mov.u32 %r0, %tid.x;";
  for (int i = 0; i < 80; ++i) body += fmt::format("xor.b32 %v{}, %r0, {};", i, i + 1);
  for (int i = 0; i < 80; ++i) body += fmt::format("mul.lo.u32 %r1, %r1, %v{};", i);
  const Settings in_order{"lowering.schedule=false"};
  EXPECT_LE(lower_with("", body, in_order)->registers, 32U);
  EXPECT_GT(lower_with("", body, in_order + Settings{"lowering.save_registers=false"})->registers,
            80U);
}

TEST(Spilling, EachKindOfBoundIsKept) {
  EXPECT_EQ(local_accesses(*lower_with("", live_across(80))), 0U);
  for (const auto& [bounds, cap] : {std::pair(".maxnreg 40", 40U), std::pair(".maxntid 1024", 64U),
                                    std::pair(".reqntid 512 .minnctapersm 4", 32U)}) {
    const auto program = lower_with(bounds, live_across(80));
    EXPECT_LE(program->registers, cap) << bounds;
    // A store and a load for each value that does not fit, and for a few more.
    EXPECT_GE(local_accesses(*program), 2 * (80 - cap)) << bounds;
    EXPECT_LE(local_accesses(*program), 2 * (80 - cap + 12)) << bounds;
    EXPECT_EQ(program->frame_bytes, 4 * local_accesses(*program) / 2) << bounds;
  }
  EXPECT_EQ(local_accesses(*lower_with(".maxnreg 40", live_across(80), {"lowering.spill=false"})),
            0U);
}

TEST(Spilling, ReservedRegistersCountTowardsTheBound) {
  for (const char* reserved : {"0", "8"}) {
    const Settings settings{std::string("lowering.reserved_registers=") + reserved};
    EXPECT_THAT(lower_with(".maxnreg 24", live_across(80), settings)->registers,
                testing::AnyOf(23, 24))
        << reserved;
  }
}

TEST(Spilling, TheValuesComeBack) {
  // 1 + 2 + ... + 80 = 3240. The odd lanes add 100 to the first.
  const std::string odd =
      "and.b32 %r2, %r0, 1; setp.eq.u32 %p0, %r2, 1; @%p0 add.u32 %v0, %v0, 100;";
  EXPECT_THAT(results_of(live_across(80, odd), "", 4,
                         kOptimized + Settings{"gpu.max_registers_per_thread=24"}),
              testing::ElementsAre(0, 3340, 2 * 3240, 3 * 3340));
}

}  // namespace
}  // namespace heddle::test
