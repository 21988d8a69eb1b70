// How a sweep shares the host's cores among its runs.
#include <fmt/format.h>

#include "apps/sweep/core_budget.hpp"
#include "support/host_threads.hpp"
#include "tests/apps/sweep/program_fixture.hpp"
#include "tests/harness/paths.hpp"

namespace heddle::test {
namespace {

using sweep::CoreBudget;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<unsigned> start(CoreBudget& cores, size_t runs, unsigned most = 1024) {
  std::vector<unsigned> threads;
  for (; runs > 0; --runs) threads.push_back(cores.take(runs, most));
  return threads;
}

TEST(CoreBudget, RunsThatStartTogetherShareAllThatIsFree) {
  CoreBudget cores(16);
  EXPECT_THAT(start(cores, 3), ElementsAre(5, 5, 6));
  cores.give_back(5);
  EXPECT_THAT(start(cores, 2), ElementsAre(2, 3));
}

TEST(CoreBudget, WhatARunCannotUseIsLeftForOthers) {
  CoreBudget cores(8);
  EXPECT_THAT(start(cores, 2, 3), ElementsAre(3, 3));
  EXPECT_THAT(start(cores, 1), ElementsAre(2));
}

TEST(CoreBudget, MoreRunsThanCoresHaveAThreadEach) {
  CoreBudget cores(2);
  EXPECT_THAT(start(cores, 4), ElementsAre(1, 1, 1, 1));
  cores.give_back(1);
  EXPECT_THAT(start(cores, 1), ElementsAre(1));
}

class SweepCores : public SweepTest {
 protected:
  void SetUp() override {
    if (usable_cores() < 2) GTEST_SKIP() << "there is one core";
    write("note.sh", kNoteThreads);
  }

  /// Of each run of a sweep, on a line.
  std::string threads(unsigned points, const std::string& limit, const std::string& options = "") {
    define(fmt::format(
        "workloads: [{{exec: [sh, note.sh]}}]\naxes: {{latency.int: {{from: 4, to: {}}}}}",
        3 + points));
    shell(fmt::format("rm -rf out threads; HEDDLE_THREADS={} heddle sweep s.yaml --out out {}",
                      limit, options));
    return read("threads");
  }
};

TEST_F(SweepCores, ARunThatIsAloneHasThemAll) {
  const std::string all = fmt::format("{}\n", usable_cores());
  EXPECT_EQ(threads(1, ""), all);
  EXPECT_EQ(threads(2, "", "--jobs 1"), all + all);
}

TEST_F(SweepCores, AsManyRunsAsCoresHaveOneEach) {
  std::string ones;
  for (unsigned core = 0; core < usable_cores(); ++core) ones += "1\n";
  EXPECT_EQ(threads(usable_cores(), ""), ones);
}

TEST_F(SweepCores, TheVariableAndAPlugInLimitARun) {
  EXPECT_EQ(threads(1, "1"), "1\n");
  EXPECT_EQ(threads(1, "2", "--plugin '" + build_directory() + "/examples/take_turns.so'"), "1\n");
  EXPECT_THAT(shell("HEDDLE_THREADS=many heddle run lanes.yaml").err,
              HasSubstr("HEDDLE_THREADS must be a whole number from 1 to 1024, not 'many'"));
}

TEST_F(ProgramSweep, NoRunIsRepeatedForOtherThreads) {
  define_script(": $HEDDLE_THREADS; ./program times 1");
  EXPECT_THAT(sweep("HEDDLE_THREADS=1").out, HasSubstr("1 to do"));
  EXPECT_THAT(sweep("HEDDLE_THREADS=2").out, HasSubstr("0 to do"));
}

}  // namespace
}  // namespace heddle::test
