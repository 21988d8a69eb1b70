// Real compiler output raises no false alarm.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/harness/paths.hpp"
#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

TEST(NoLockstep, InAnyBundledWorkload) {
  for (const auto& entry : std::filesystem::directory_iterator(source_directory() + "/workloads")) {
    if (!entry.is_directory()) continue;
    const std::string name = entry.path().filename();
    const ShellResult result =
        Workspace().shell("heddle run --quiet --no-save --functional --set warp.width=8 " + name);
    EXPECT_EQ(result.status, 0) << name;
    EXPECT_EQ(result.err, "") << name;
  }
}

}  // namespace
}  // namespace heddle::test
