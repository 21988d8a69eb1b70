// A finished table outlives its build, its inputs and its sweep file.
#include "support/csv.hpp"
#include "tests/apps/sweep/sweep_fixture.hpp"
#include "tests/harness/paths.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kSweep = "workloads: [lanes.yaml]\naxes: {latency.int: [4, 5]}";

class SweepKeeping : public SweepTest {
 protected:
  SweepKeeping() {
    shell(R"sh(mkdir bin; cp "$(type -P heddle)" bin/other; echo >>bin/other
               ln -s "$(dirname "$(type -P heddle)")"/../{lib,share} .)sh");
    sweep(kSweep);
    table = read("out/results.csv");
  }

  ShellResult other_build(const std::string& options) const {
    return shell("bin/other sweep s.yaml --out out " + options);
  }

  std::string table;
};

TEST_F(SweepKeeping, AnotherBuildCollectsTheTableWholeAndNamesItsBuild) {
  const ShellResult result = other_build("--collect");
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(read("out/results.csv"), table);
  EXPECT_THAT(result.err, HasSubstr("another build of Heddle, " + rows({"build"}).at(0)));
  other_build("--dry-run");
  EXPECT_EQ(read("out/results.csv"), table);
}

TEST_F(SweepKeeping, AnotherBuildRunsEverythingAgainAndKeepsTheEarlierTable) {
  const std::string build = rows({"build"}).at(0);
  EXPECT_THAT(other_build("--shard 1/2").out,
              HasSubstr("1 run again: the results were of another"));
  EXPECT_THAT(rows({"status"}), ElementsAre("ok", "pending"));
  EXPECT_THAT(rows({"build"}), Each(Not(build)));
  EXPECT_THAT(other_build("").out, HasSubstr("; 1 to do"));
  EXPECT_EQ(read("out/results.1.csv"), table);
  EXPECT_FALSE(has("out/results.2.csv"));
  EXPECT_EQ(shell("heddle report out/results.1.csv -o page.html").status, 0);
}

TEST_F(SweepKeeping, AnotherBuildCollectsRunsThatEndedAfterTheTableWasWritten) {
  shell(R"(rm -r out; heddle sweep s.yaml --out out --shard 1/2
           heddle sweep s.yaml --out late; cp late/points/* out/points)");
  EXPECT_EQ(other_build("--collect").status, 0);
  EXPECT_EQ(read("out/results.csv"), table);
}

TEST_F(SweepKeeping, CollectingWipesNothingWhenAFileHasChangedOrGone) {
  for (const auto& [change, message] : std::initializer_list<std::pair<std::string, const char*>>{
           {"echo >>k.ptx", "'k.ptx' has changed"},
           {"sed -i s/4,/6,/ s.yaml", "out of date"},
           {"rm k.ptx", "k.ptx"},
           {"rm s.yaml", "s.yaml"},
       }) {
    const ShellResult result = shell(change + "; heddle sweep s.yaml --out out --collect");
    EXPECT_EQ(result.status, 1) << change;
    EXPECT_THAT(result.err, AllOf(HasSubstr("is kept"), HasSubstr(message)));
    EXPECT_EQ(read("out/results.csv"), table) << change;
  }
  EXPECT_EQ(shell("heddle sweep s.yaml --out elsewhere --collect").status, 2);
}

TEST_F(SweepKeeping, SweepsThatShareAFolderLoseNoTable) {
  write("b.yaml", "{config: minimal, workloads: [nested_branch]}");
  EXPECT_THAT(shell("heddle sweep b.yaml --out out").err, HasSubstr("kept as results.1.csv"));
  EXPECT_EQ(read("out/results.1.csv"), table);
  EXPECT_EQ(shell("heddle sweep s.yaml --out out --collect").status, 0);
  EXPECT_EQ(read("out/results.csv"), table);
  shell("heddle sweep b.yaml --out out");
  EXPECT_THAT(read("out/results.2.csv"), HasSubstr("nested_branch"));
  EXPECT_FALSE(has("out/results.3.csv"));
}

TEST_F(SweepKeeping, AFileThatOnlyHasTheTablesNameIsKeptToo) {
  write("mine/results.csv", "size,seconds\n1,2\n");
  shell("heddle sweep s.yaml --out mine");
  EXPECT_EQ(read("mine/results.1.csv"), "size,seconds\n1,2\n");
}

TEST_F(SweepTest, AFolderOfReleaseOneOpensWhole) {
  shell("cp -r '" + source_directory() + "'/tests/releases/1/sweep/* .; mv results out");
  const std::string stored = read("out/results.csv");
  const std::vector<std::string> columns = parse_csv(stored).at(0);
  const auto expect_whole = [&](const std::string& file) {
    EXPECT_EQ(rows_of(read(file), columns), rows_of(stored, columns));
    EXPECT_THAT(rows_of(read(file), {"build"}), ElementsAre("1.0.0", "1.0.0", "1.0.0"));
  };
  EXPECT_EQ(shell("heddle report out -o page.html").status, 0);
  EXPECT_THAT(read("page.html"), HasSubstr("\"status\":[\"ok\",\"mismatch\",\"ok\"]"));

  const ShellResult result = shell("heddle sweep sweep.yaml --out out --collect");
  EXPECT_THAT(result.err, HasSubstr("another build of Heddle, 1.0.0;"));
  EXPECT_THAT(result.out, AllOf(HasSubstr("Best points"), HasSubstr("1 mismatch, 2 ok")));
  expect_whole("out/results.csv");

  EXPECT_THAT(shell("heddle sweep sweep.yaml --out out").out, HasSubstr("; 3 to do"));
  expect_whole("out/results.1.csv");
  for (const std::string& record : rows_of(stored, {"record"}))
    EXPECT_EQ(shell("heddle report out/" + record + " -o page.html").status, 0) << record;
}

}  // namespace
}  // namespace heddle::test
