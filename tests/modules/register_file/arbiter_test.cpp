// Which collector a bank serves. The first operation issues in cycle 5.
#include <gmock/gmock.h>

#include "tests/harness/issue_log.hpp"

namespace heddle::test {
namespace {

TEST(OperandArbiter, OneOperandCanPassThree) {
  const auto cycles = [](const std::string& arbiter) {
    return IssueLog(R"(
        fma.rn.f32 %f1, %f8, %f9, %f10;  // Its reads take cycles 5, 6 and 7, if none passes them.
        add.u32 %r1, %r8, 1;
        add.u32 %r2, %r1, 1;
        add.f32 %f2, %f1, %f1;          // Keeps its register apart.
        ret;)",
                    {"register_file.model=arbitrated", "register_file.banks=1",
                     "register_file.read_ports=1", "register_file.arbiter=" + arbiter})
        .cycles_at(2);
  };
  EXPECT_THAT(cycles("oldest"), testing::ElementsAre(8 + 4));
  EXPECT_THAT(cycles("fewest_missing"), testing::ElementsAre(6 + 4));
}

TEST(OperandArbiter, IsNotIgnoredByTheBookedModel) {
  EXPECT_THAT(
      [] { const TestGpu gpu({"register_file.arbiter=fewest_missing"}); },
      testing::ThrowsMessage<InputError>(testing::HasSubstr("register_file.model=arbitrated")));
}

}  // namespace
}  // namespace heddle::test
