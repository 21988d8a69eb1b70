// Completion and --help, through the script that bash runs.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/text.hpp"
#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using testing::UnorderedElementsAreArray;
using Words = std::vector<std::string>;

class Completion : public testing::Test, protected Workspace {
 protected:
  Words lines_of(const std::string& command) const {
    Words lines = split(shell(command).out, '\n');
    std::erase(lines, "");
    return lines;
  }

  /// What Tab offers at the end of the line. Bash's word starts after the last space or '='.
  Words tab(const std::string& line) const {
    return lines_of(fmt::format(
        "source <(heddle completion); COMP_LINE='heddle {}'; COMP_POINT=${{#COMP_LINE}}\n"
        "_heddle heddle \"${{COMP_LINE##*[ =]}}\"; printf '%s\\n' \"${{COMPREPLY[@]}}\"",
        line));
  }

  Words commands() const { return lines_of("heddle --help | awk '/^  [a-z]/ { print $1 }'"); }
};

TEST_F(Completion, OffersExactlyTheCommandsAndOptionsThatHelpShows) {
  ASSERT_THAT(commands(), Contains("sweep"));
  EXPECT_THAT(tab(""), UnorderedElementsAreArray(commands()));
  for (const std::string& command : commands()) {
    if (command == "nvcc") continue;  // Its options are nvcc's.
    EXPECT_THAT(
        tab(command + " --"),
        UnorderedElementsAreArray(lines_of(fmt::format(
            "heddle {} --help | sed -n '/^Options:/,$s/^  \\(-., \\)\\?\\(--[a-z-]*\\).*/\\2/p'",
            command))))
        << command;
  }
}

TEST_F(Completion, OffersBundledNamesParametersAndPolicies) {
  EXPECT_THAT(tab("run nes"), ElementsAre("nested_branch"));
  EXPECT_THAT(tab("run --sanitize --set a=b nes"), ElementsAre("nested_branch"));
  EXPECT_THAT(tab("run scan --config min"), ElementsAre("minimal"));
  EXPECT_THAT(tab("run scan --config=min"), ElementsAre("minimal"));
  EXPECT_THAT(tab("config v1"), ElementsAre("v100"));
  EXPECT_THAT(tab("validate v100 t"), ElementsAre("t4"));
  EXPECT_THAT(tab("sweep warp_w"), ElementsAre("warp_width"));
  EXPECT_THAT(tab("sweep x --cost sta"), ElementsAre("stack_bits"));
  EXPECT_THAT(tab("exec --set warp.w"), ElementsAre("warp.width="));
  EXPECT_THAT(tab("run --set scheduler.policy=l"), ElementsAre("lrr"));
  EXPECT_THAT(tab("run --set=reconvergence.policy=i"), ElementsAre("ipdom", "its"));
  EXPECT_THAT(tab("run --set lowering.optimize="), ElementsAre("false", "true"));
  EXPECT_THAT(tab("run --trace "), ElementsAre("masks", "ocelot"));
  EXPECT_THAT(tab("run --sanitize="), ElementsAre("portable"));
  EXPECT_THAT(tab("schema w"), ElementsAre("workload"));
  EXPECT_THAT(tab("help di"), ElementsAre("diff"));
}

TEST_F(Completion, OffersPathsOnlyWhereOneCanStand) {
  write("my dir/a.json", "");
  write("my.so", "");
  EXPECT_THAT(tab("diff my"), UnorderedElementsAre("my dir", "my.so"));
  EXPECT_THAT(tab("nvcc -O2 my."), ElementsAre("my.so"));
  EXPECT_THAT(tab("run scan --plugin=my."), ElementsAre("my.so"));
  EXPECT_THAT(tab("sweep x -o my"), ElementsAre("my dir"));
  EXPECT_THAT(tab("exec -- ./app my."), ElementsAre("my.so"));
  EXPECT_THAT(tab("exec ./app --"), IsEmpty());
  EXPECT_THAT(tab("run scan --max-cycles "), IsEmpty());
  EXPECT_THAT(tab("nonsense "), IsEmpty());
}

TEST_F(Completion, TheHelpOfEveryCommandShowsAnExample) {
  for (const std::string& command : commands()) {
    const std::string help = shell("heddle " + command + " --help").out;
    EXPECT_THAT(help.substr(help.find('\n')), HasSubstr("heddle " + command)) << help;
  }
}

}  // namespace
}  // namespace heddle::test
