// Real compiler output raises no false alarm.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/harness/paths.hpp"
#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

void expect_clean(const std::string& arguments) {
  const ShellResult result = Workspace().shell("heddle run --quiet --no-save " + arguments);
  EXPECT_EQ(result.status, 0) << arguments;
  EXPECT_EQ(result.err, "") << arguments;
}

std::vector<std::string> bundled_workloads() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(source_directory() + "/workloads")) {
    if (entry.is_directory()) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

class Bundled : public testing::TestWithParam<std::string> {};

TEST_P(Bundled, IsClean) { expect_clean(GetParam() + " --functional --sanitize"); }

INSTANTIATE_TEST_SUITE_P(Sanitizer, Bundled, testing::ValuesIn(bundled_workloads()),
                         [](const auto& workload) { return workload.param; });

TEST(Portable, TheScanIsCleanAndTheLessonIsNot) {
  expect_clean("scan --functional --sanitize=portable --set warp.width=16");
  const ShellResult lesson = Workspace().shell("heddle run shuffle_up --quiet --sanitize=portable");
  EXPECT_EQ(lesson.status, 1);
  EXPECT_THAT(lesson.err, testing::HasSubstr("reaches a store in lanes 0-1 of warp 0"));
}

}  // namespace
}  // namespace heddle::test
