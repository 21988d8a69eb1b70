// Which instructions fuse into one operation, and that their results stay as they were.
#include <fmt/format.h>

#include "tests/arch/lowering/fixture.hpp"

namespace heddle::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

/// A store that needs the result of the last statement.
std::string use_of_last(const std::string& body) {
  const size_t at = body.find('%', body.rfind(';', body.size() - 2));
  const std::string result = body.substr(at, body.find_first_of(", ", at) - at);
  if (result.starts_with("%p")) return "@" + result + " st.shared.u32 [0], 0;";
  return fmt::format("st.shared.b{} [0], {};", result.starts_with("%rd") ? 64 : 32, result);
}

TEST(Fusing, FollowsTheMachinesInstructions) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"mul.wide.s32 %rd1, %r1, 4; add.s64 %rd2, %rd0, %rd1; add.s64 %rd4, %rd2, %rd1;", "add add"},
      {"shl.b32 %r2, %r1, 2; add.s32 %r3, %r2, %r0;", "add"},
      {"shl.b32 %r2, %r1, %r4; add.s32 %r3, %r2, %r0;", "shl add"},
      {"add.s32 %r2, %r1, %r0; add.s32 %r4, %r2, %r3; add.s32 %r6, %r4, %r5;", "add add"},
      {"mul.f32 %f2, %f0, %f1; neg.f32 %f4, %f3; add.f32 %f5, %f2, %f4;", "add"},
      {"mul.rn.f32 %f2, %f0, %f1; add.f32 %f4, %f2, %f3;", "mul add"},
      {"and.b32 %r3, %r0, %r1; xor.b32 %r4, %r3, %r2; or.b32 %r5, %r4, %r0;", "or"},
      {"and.b32 %r3, %r0, %r1; xor.b32 %r4, %r3, %r2; or.b32 %r6, %r4, %r5;", "xor or"},
      {"setp.lt.u32 %p0, %r0, 1; setp.lt.u32 %p1, %r1, 1; or.pred %p2, %p0, %p1;", "setp or"},
  };
  for (const auto& [body, expected] : cases)
    EXPECT_EQ(opcodes(body + use_of_last(body), only({"fuse"})), expected + " st") << body;
  EXPECT_EQ(opcodes("not.pred %p1, %p0; @%p1 st.global.u32 [%rd0], 0;", only({"fuse"})), "st");
}

TEST(Fusing, AnInstructionWithoutSourcesIsLeftAlone) {
  EXPECT_EQ(opcodes("createpolicy.fractional.L2::evict_last.b64 %rd2;"
                    "selp.b64 %rd4, %rd2, %rd3, %p1;",
                    only({"fuse"})),
            "createpolicy selp");
}

TEST(Fusing, AContractedSumStillRoundsTwice) {
  // (1 + 2^-12)^2 = 1 + 2^-11 + 2^-24, whose last term a separate product rounds away.
  EXPECT_THAT(results_of("mov.f32 %f0, 0f3F800800; mul.f32 %f1, %f0, %f0;"
                         "sub.f32 %f2, %f1, 0f3F801000; mov.b32 %r1, %f2;"),
              Each(0));
}

TEST(Fusing, SumsOfWordsKeepTheirResults) {
  // %r2 is -2, -1, 0, 1 and %r3 is 30, 31, 32, 33.
  const auto sums = [](const std::string& body) {
    return results_of("sub.s32 %r2, %r0, 2; add.s32 %r3, %r0, 30; bar.warp.sync 15;" + body, "", 4,
                      only({"fuse", "fold_immediates"}));
  };
  EXPECT_THAT(sums("shl.b32 %r4, %r2, 4; add.s32 %r1, %r3, %r4;"), ElementsAre(~1U, 15, 32, 49));
  EXPECT_THAT(sums("shl.b32 %r4, %r2, 32; add.s32 %r1, %r4, %r3;"), ElementsAre(30, 31, 32, 33));
  EXPECT_THAT(sums("shl.b32 %r4, %r2, 1; add.s32 %r1, %r4, %r2;"), ElementsAre(-6U, -3U, 0, 3));
  EXPECT_THAT(sums("shl.b32 %r4, %r2, 1; sub.s32 %r1, %r3, %r4;"), ElementsAre(34, 33, 32, 31));
  EXPECT_THAT(sums("add.s32 %r4, %r2, %r3; add.s32 %r1, %r0, %r4;"), ElementsAre(28, 31, 34, 37));
  EXPECT_THAT(sums("sub.s32 %r4, %r3, %r2; add.s32 %r1, %r4, %r0;"), ElementsAre(32, 33, 34, 35));
}

TEST(Fusing, WideSumsKeepTheirSignsAndCarries) {
  // %r2 is -2, -1, 0, 1, and the other term is 5 * 2^32 + 2^32 - 1.
  const auto high_words = [](const std::string& term) {
    return results_of("mad.lo.s32 %r2, %r0, 1, -2; cvt.s64.s32 %rd5, %r2;" + term +
                          "add.s64 %rd2, %rd1, 0x5ffffffff; mov.b64 {_, %r1}, %rd2;",
                      "", 4, only({"fuse", "fold_immediates"}));
  };
  EXPECT_THAT(high_words("cvt.s64.s32 %rd1, %r2;"), ElementsAre(5, 5, 5, 6));
  EXPECT_THAT(high_words("cvt.s64.s32 %rd1, %rd5;"), ElementsAre(5, 5, 5, 6));
  EXPECT_THAT(high_words("mul.wide.s32 %rd1, %r2, -4;"), ElementsAre(6, 6, 5, 5));
  EXPECT_THAT(high_words("mul.wide.u32 %rd1, %r2, 4;"), ElementsAre(9, 9, 5, 6));
  EXPECT_THAT(high_words("mul.wide.s32 %rd1, %r2, %r2;"), ElementsAre(6, 6, 5, 6));
}

TEST(Fusing, ChainsOfLogicAndComparisonsKeepTheirResults) {
  EXPECT_THAT(results_of(R"(
    not.b32 %r2, %r0; and.b32 %r3, %r2, 6; xor.b32 %r4, %r3, %r0; and.b32 %r5, %r4, 1;
    setp.eq.u32 %p0, %r5, 0; setp.lt.u32 %p1, %r0, 2; not.pred %p2, %p1; or.pred %p3, %p0, %p2;
    not.pred %p4, %p3; mov.u32 %r1, 5; @!%p4 mov.u32 %r1, 8;)"),
              ElementsAre(8, 5, 8, 8));
}

}  // namespace
}  // namespace heddle::test
