// What a run's verdict does to its row.
#include "tests/apps/sweep/program_fixture.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class SweepVerdict : public ProgramSweep {};

TEST_F(SweepVerdict, APointOnWhichAKernelDidNotLaunchIsNotRanked) {
  define("./program, large",
         "axes: {sm.shared_memory: [32KiB, 64KiB, 96KiB]}\nbaseline: {sm.shared_memory: 64KiB}");
  const ShellResult result = sweep();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(rows({"status", "speedup"}), ElementsAre("invalid ", "ok 1", "ok 1"));
  EXPECT_EQ(rows({"cycles"})[0], "");
  EXPECT_THAT(rows({"cause"})[0], HasSubstr("shared memory"));
  EXPECT_THAT(result.err,
              ContainsRegex("invalid: program at sm.shared_memory=32768: .*shared memory"));
  EXPECT_THAT(result.out, AllOf(Not(HasSubstr("\n  32768")), ContainsRegex("32768 +not compared")));
  EXPECT_THAT(sweep().out, HasSubstr("; 0 to do"));
}

TEST_F(SweepVerdict, DroppedStoresOrNoKernelAreNoResult) {
  for (const char* command : {"./program, store", "./program, times, 0", "'true'"}) {
    define(command);
    EXPECT_EQ(sweep().status, 1) << command;
    EXPECT_THAT(rows({"status", "cycles"}), ElementsAre("invalid ")) << command;
    EXPECT_NE(rows({"cause"})[0], "") << command;
  }
}

TEST_F(SweepVerdict, WhatAProgramMustPrintIsOneLine) {
  const auto expecting = [&](const std::string& lines) {
    folder.write("s.yaml",
                 "config: minimal\nworkloads:\n- exec: [sh, -c, './program times 1; echo PASS']\n  "
                 "expect: |\n" +
                     lines);
    return sweep();
  };
  EXPECT_EQ(expecting("    PASS\n").status, 0);
  EXPECT_THAT(expecting("    PASS\n    again\n").err, HasSubstr("must be one line"));
}

TEST_F(SweepVerdict, AWarningReachesTheTableAndTheTerminal) {
  define("./program, load", "axes: {latency.int: [4, 5]}");
  const ShellResult result = sweep();
  EXPECT_EQ(result.status, 0) << result;
  const std::string warning = rows({"warnings"})[0];
  EXPECT_NE(warning, "");
  EXPECT_THAT(result.err, HasSubstr("program at latency.int=4 and 1 more run: " + warning));
}

TEST_F(SweepVerdict, EveryProcessCountsAndKeepsItsRecord) {
  define_script("./program times 1; ./program times 100");
  sweep();
  EXPECT_THAT(rows({"processes", "warp_instructions"}), ElementsAre("2 101"));
  const std::string first = "out/" + rows({"record"})[0];
  EXPECT_THAT(folder.read(first.substr(0, first.size() - 4) + "2.json"),
              HasSubstr("\"warp_instructions\": 100,"));

  define("./program, workers");
  sweep();
  EXPECT_EQ(launches(), "110");

  define_script("./program times 1; ./program store");
  sweep();
  EXPECT_THAT(rows({"status"}), ElementsAre("invalid"));
}

TEST_F(SweepVerdict, RunsThatOverwriteEachOthersFileTakeTurns) {
  // On their first tries, both write before either reads.
  folder.write("run.sh", R"(echo $1 >shared.txt; : >began$1
    for i in $(seq 200); do [ -e began3 -a -e began5 ] && break; sleep 0.05; done
    ./program --input=shared.txt)");
  folder.write("s.yaml", R"(config: minimal
workloads: [{name: a, exec: [sh, run.sh, 3]}, {name: b, exec: [sh, run.sh, 5]}])");
  EXPECT_THAT(sweep("", "--jobs 2").err, HasSubstr("shared.txt', so they now take turns"));
  EXPECT_EQ(launches(), "3 5");
  EXPECT_THAT(rows({"status"}), Each("ok"));
}

}  // namespace
}  // namespace heddle::test
