// Branches and calls that give way to straight code, while counts and traces stay as written.
#include <algorithm>

#include "runtime/instruction_profile.hpp"
#include "tests/arch/lowering/fixture.hpp"

namespace heddle::test {
namespace {

using ::testing::ElementsAre;

std::string work(unsigned count) {
  std::string text;
  for (unsigned i = 0; i < count; ++i) text += "brev.b32 %r1, %r1;";
  return text;
}

size_t branches(const std::string& index, const std::string& rest, const Settings& settings = {}) {
  return count_of(opcodes("mov.u32 %r0, " + index + "; setp.eq.u32 %p0, %r0, 0;" + rest +
                              "J: st.global.u32 [%rd0], %r1;",
                          kLean + settings),
                  "bra");
}

TEST(Predication, TakesAShortArmAndAShorterOneIfTheBranchIsUniform) {
  const auto skip = [](unsigned count) { return "@%p0 bra J;" + work(count); };
  EXPECT_EQ(branches("%tid.x", skip(8)), 0U);
  EXPECT_EQ(branches("%tid.x", skip(9)), 1U);
  EXPECT_EQ(branches("%ctaid.x", skip(6)), 0U);
  EXPECT_EQ(branches("%ctaid.x", skip(7)), 1U);
  EXPECT_EQ(branches("%tid.x", skip(12) + "ld.global.u32 %r1, [%rd1];"), 0U);
  EXPECT_EQ(branches("%tid.x", skip(1), {"lowering.predicate=false"}), 1U);
}

TEST(Predication, TakesBothArms) {
  EXPECT_EQ(branches("%tid.x", "@%p0 bra E;" + work(7) + "bra J; E:" + work(7)), 0U);
  EXPECT_EQ(branches("%tid.x", "@%p0 bra E;" + work(8) + "bra J; E:" + work(7)), 2U);
  EXPECT_THAT(results_of("setp.lt.u32 %p0, %r0, 2; @%p0 bra E; add.u32 %r1, %r0, 10; bra J;"
                         "E: sub.u32 %r1, 7, %r0; J:"),
              ElementsAre(7, 6, 12, 13));
}

TEST(Predication, LeavesAnArmThatInvolvesOtherLanesOrChangesItsGuard) {
  for (const std::string arm :
       {"bar.sync 0;", "activemask.b32 %r1;", "shfl.sync.idx.b32 %r1, %r1, 0, 31, -1;"})
    EXPECT_EQ(branches("%tid.x", "@%p0 bra J;" + arm), 1U) << arm;
  EXPECT_THAT(results_of("setp.lt.u32 %p0, %r0, 2; mov.u32 %r1, 1; @%p0 bra J;"
                         "setp.eq.u32 %p0, %r0, 3; mov.u32 %r1, 2; J: @%p0 add.u32 %r1, %r1, 10;"),
              ElementsAre(11, 11, 2, 12));
}

TEST(Predication, TheProfileStillShowsTheBranchAndWhatItCosts) {
  // Five lanes stand idle for three operations in the first warp. The second warp does not part.
  const std::string body = "mov.u32 %r0, %tid.x; setp.lt.u32 %p0, %r0, 5; @%p0 bra J;" + work(3) +
                           "J: st.shared.u32 [s], %r1;";
  const LaunchResult result =
      TestGpu(kLean).run(kernel_with(body, ".shared .u32 s;"), {.grid = {}, .block = {64}});
  const std::vector<BranchProfile> found = branches_of(*result.program, result.profile);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].counts.executions, 2U);
  EXPECT_EQ(found[0].counts.divergences, 1U);
  EXPECT_EQ(found[0].counts.lost_lane_cycles, 5U * 3);
}

TEST(Inlining, AVectorMayBeCopiedOntoItselfInAnotherOrder) {
  const std::string function = R"(
    .func (.param .align 16 .b8 out[16]) f(.param .align 16 .b8 in[16]) {
      .reg .b32 %x<4>; ld.param.v4.u32 {%x0, %x1, %x2, %x3}, [in];
      st.param.v4.u32 [out], {%x0, %x1, %x2, %x3}; ret; })";
  // Three reversals of t, t + 1, t + 2, t + 3, whose words then become decimal digits.
  const std::string body = R"(
    mov.u32 %r2, %r0; add.u32 %r3, %r0, 1; add.u32 %r4, %r0, 2; add.u32 %r5, %r0, 3; mov.u32 %r9, 0;
    L: .pragma "nounroll";
    { .param .align 16 .b8 in[16]; .param .align 16 .b8 out[16];
      st.param.v4.u32 [in], {%r5, %r4, %r3, %r2}; call (out), f, (in);
      ld.param.v4.u32 {%r2, %r3, %r4, %r5}, [out]; }
    add.u32 %r9, %r9, 1; setp.lt.u32 %p0, %r9, 3; @%p0 bra L;
    mad.lo.u32 %r1, %r2, 10, %r3; mad.lo.u32 %r1, %r1, 10, %r4; mad.lo.u32 %r1, %r1, 10, %r5;)";
  EXPECT_THAT(results_of(body, function, 2, kOptimized + Settings{"lowering.inline_calls=true"}),
              testing::ElementsAre(3210, 4321));
}

TEST(Inlining, ABodyTakesThePlaceOfEachCall) {
  const std::string function = R"(.func (.param .u32 out) f(.param .u32 in) {
    .reg .u32 %x; .reg .pred %q; ld.param.u32 %x, [in]; setp.lt.u32 %q, %x, 2; @%q bra DONE;
    mul.lo.u32 %x, %x, 10; DONE: st.param.u32 [out], %x; ret; })";
  const auto call = [](const std::string& argument) {
    return "{ .param .u32 in; .param .u32 out; st.param.u32 [in], " + argument +
           "; call (out), f, (in); ld.param.u32 %r1, [out]; }";
  };
  const std::string body = call("%r0") + call("%r1");
  const Settings inlined = kOptimized + Settings{"lowering.inline_calls=true"};
  const auto calls = [&](const Settings& settings) {
    return std::ranges::count(lower(kernel_with(body, function), settings)->operations,
                              Control::call, &Operation::control);
  };
  EXPECT_EQ(calls(kOptimized), 2);
  EXPECT_EQ(calls(inlined), 0);
  EXPECT_THAT(results_of(body, function, 4, inlined), ElementsAre(0, 1, 200, 300));
}

}  // namespace
}  // namespace heddle::test
