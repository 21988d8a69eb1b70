// The validate command itself. setup.cmake holds each preset to its bounds.
#include <gmock/gmock.h>

#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

const std::string kFigure = "sources: [{source: mine, figures: {l1_latency: 50}}]\n";

TEST(Validate, PrintsTheErrorAndFailsOutsideTheBound) {
  const Workspace workspace;
  workspace.write("real.yaml", kFigure);
  const std::string command = "heddle validate --against real.yaml --set latency.l1=";
  const ShellResult near = workspace.shell(command + "52");
  EXPECT_EQ(near.status, 0) << near;
  EXPECT_THAT(near.out, ContainsRegex(R"(l1_latency .* 52\.. \| +50\.0 \| +\+4\..%)"));
  EXPECT_THAT(near.out, HasSubstr("Source 1: mine"));

  const ShellResult far = workspace.shell(command + "60");
  EXPECT_EQ(far.status, 1) << far;
  EXPECT_THAT(far.out, HasSubstr("OUT"));
}

TEST(Validate, AKnownMissIsShownWithItsReasonAndDoesNotFail) {
  const Workspace workspace;
  workspace.write("real.yaml", kFigure + "known_misses: {l1_latency: a slower part}\n");
  const ShellResult result = workspace.shell("heddle validate --against real.yaml");
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, HasSubstr("0 of 1 within bounds"));
  EXPECT_THAT(result.out, HasSubstr("l1_latency: a slower part"));
}

TEST(Validate, ThePlotKeepsAConfigsNameAsText) {
  const Workspace workspace;
  workspace.write("<a&b>.yaml", "extends: t4\n");
  const ShellResult result =
      workspace.shell("heddle validate '<a&b>.yaml' --against t4 --only l1_latency --plot p.svg");
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(workspace.read("p.svg"), HasSubstr("&lt;a&amp;b&gt;.yaml"));
  EXPECT_THAT(workspace.read("p.svg"), HasSubstr("<title>l1_latency"));
}

TEST(Validate, BadInputIsRefusedBeforeAnythingRuns) {
  const Workspace workspace;
  workspace.write("typo.yaml", "sources:\n  - source: s\n    figures: {l1_latncy: 1}\n");
  workspace.write("zero.yaml", "sources: [{source: s, figures: {l1_latency: 0}}]\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--against typo.yaml", "typo.yaml:3:15"},
      {"--against typo.yaml", "did you mean 'l1_latency'"},
      {"--against zero.yaml", "above zero"},
      {"--against absent.yaml", "absent.yaml"},
      {"v100 minimal", "no figures of a real GPU come with 'minimal'"},
      {"--only nothing", "none of the chosen microbenchmarks"},
      {"--plot no/folder.svg", "no/folder.svg"},
  };
  for (const auto& [arguments, message] : cases) {
    const ShellResult result = workspace.shell("heddle validate " + arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_EQ(result.out, "") << arguments;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace heddle::test
