#include <algorithm>
#include <set>

#include "runtime/bundled.hpp"
#include "tests/apps/sweep/sweep_fixture.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* kLanes = "workloads: [lanes.yaml]\n";

class SweepSpace : public SweepTest {
 protected:
  /// The rows of a table for which nothing has run.
  std::vector<std::string> laid_out(const std::string& text,
                                    const std::vector<std::string>& columns) const {
    const ShellResult result = sweep(kLanes + text, "--collect");
    EXPECT_EQ(result.err, "");
    return rows(columns);
  }
};

TEST_F(SweepSpace, AxesAreListsRangesPowersOrAll) {
  const auto values = [&](const std::string& key, const std::string& axis) {
    return laid_out("axes: {" + key + ": " + axis + "}", {key});
  };
  EXPECT_THAT(values("warp.width", "[0x10, 8]"), ElementsAre("16", "8"));
  EXPECT_THAT(values("latency.int", "{from: 4, to: 11, step: 3}"), ElementsAre("4", "7", "10"));
  EXPECT_THAT(values("latency.int", "{from: 4, to: 36, times: 3}"), ElementsAre("4", "12", "36"));
  EXPECT_THAT(values("sm.shared_memory", "{powers_of_two: [1000, 4KiB]}"),
              ElementsAre("1024", "2048", "4096"));
  EXPECT_THAT(values("clock.core_mhz", "{from: 1000.1, to: 1000.3, step: 0.1}"),
              ElementsAre("1000.1", "1000.2", "1000.3"));
  EXPECT_THAT(values("shuffle.scope", "all"), ElementsAre("sm", "scheduler"));
}

TEST_F(SweepSpace, AxesMoveTogetherAndCombinationsAreExcluded) {
  EXPECT_THAT(laid_out(R"(axes:
  warp: {width: [8, 16, 32]}
  scheduler.policy: [LRR, gto]
  shuffle.lanes: [4, 4, 8]
together: [[warp.width, shuffle.lanes]]
exclude: [{warp.width: [8, 32], scheduler.policy: GTO}])",
                       {"warp.width", "shuffle.lanes", "scheduler.policy"}),
              ElementsAre("8 4 lrr", "16 4 lrr", "16 4 gto", "32 8 lrr"));
}

TEST_F(SweepSpace, ConfigsVariantsAndFixedValuesAllReachTheMachine) {
  write("two.yaml", "extends: minimal\ngpu: {sm_count: 2}");
  write("s.yaml", R"(config: [minimal, two.yaml]
set: {sm: {registers: 1024}}
workloads: [lanes.yaml, {name: again, file: lanes.yaml}]
variants: {plain: {}, large: {sm.registers: 4096}}
exclude: [{workload: again, config: two.yaml}])");
  EXPECT_THAT(shell("heddle sweep s.yaml --out out").out,
              StartsWith("6 runs (2 workloads at 4 points); 4 to do"));
  EXPECT_THAT(
      rows({"workload", "config", "variant", "status", "cost.register_file_bits"}),
      ElementsAre("lanes.yaml minimal plain ok 32768", "lanes.yaml minimal large ok 131072",
                  "lanes.yaml two.yaml plain ok 65536", "lanes.yaml two.yaml large ok 262144",
                  "again minimal plain ok 32768", "again minimal large ok 131072"));
}

TEST_F(SweepSpace, ASampleOfAHugeSpaceFollowsItsSeed) {
  const auto sample = [&](const std::string& how) {
    return laid_out(
        "x-wide: &wide {from: 11, to: 1010}\naxes: {latency: {int: *wide, fp32: *wide, fp64: "
        "*wide, sfu: *wide}}\nsample: " +
            how,
        {"latency.int", "latency.sfu"});
  };
  const auto first = sample("{count: 10, seed: 1}");
  EXPECT_EQ(first.size(), 10);
  EXPECT_EQ(first, sample("{count: 10, seed: 1}"));
  EXPECT_NE(first, sample("{count: 10, seed: 2}"));

  sample("{count: 10, method: latin_hypercube}");
  for (const char* axis : {"latency.int", "latency.fp32", "latency.fp64", "latency.sfu"}) {
    std::set<int> tenths;
    for (const std::string& value : rows({axis})) tenths.insert((std::stoi(value) - 11) / 100);
    EXPECT_EQ(tenths.size(), 10) << axis;
  }
}

TEST_F(SweepSpace, ASampleGainsTheBaselineThatIsMostLikeTheConfig) {
  EXPECT_THAT(laid_out(R"(set: {latency.int: 7}
axes: {latency.int: [6, 7], latency.sfu: {from: 11, to: 1010}}
exclude: [{latency.int: 6}]
baseline: {latency.sfu: 500}
sample: {count: 2})",
                       {"latency.int", "latency.sfu"}),
              testing::Contains("7 500"));
}

TEST_F(SweepSpace, ABadSweepIsRefusedBeforeAnythingRuns) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"axis: {warp.width: [8]}", "did you mean 'axes'"},
           {"axes: {warp.widht: [8]}", "did you mean 'warp.width'"},
           {"axes: {warp.width: [8, 12]}", "not '12'"},
           {"axes: {warp.width: []}", "no values"},
           {"repeats: 1", "from 2"},
           {"axes: {warp.width: [8, 0x8]}", "twice"},
           {"axes: {latency.int: {from: 4, to: 9, step: 0}}", "above 0"},
           {"axes: {latency.int: {from: 4, to: 1e15}}", "limit of 100,000"},
           {"axes: {latency: {int: &w {from: 11, to: 1010}, fp32: *w, sfu: *w}}",
            "1,000,000,000 runs"},
           {"axes: {gpu.max_threads_per_block: [1024, 16]}",
            "at the point gpu.max_threads_per_block=16"},
           {"axes: {warp.width: [8], latency.int: [4, 5]}\ntogether: [warp.width, latency.int]",
            "cannot move together"},
           {"axes: {warp.width: [8]}\nexclude: [{warp.width: 16}]", "never has the value '16'"},
           {"axes: {warp.width: [8]}\nexclude: [{warp.width: 8}]", "nothing to run"},
           {"axes: {warp.width: [8]}\nvariants: {a: {warp.width: 4}}", "is an axis"},
           {"cost: money", "register_file_bits"},
           {"rank: money", "edp"},
           {"timeout: soon", "a time such as"},
       }) {
    const ShellResult result = sweep(kLanes + text);
    EXPECT_EQ(result.status, 2) << text;
    EXPECT_THAT(result.err, AllOf(HasSubstr(".yaml:"), HasSubstr(cause))) << text;
    EXPECT_FALSE(has("out")) << text;
  }
}

TEST_F(SweepSpace, ADryRunCountsAndWritesNothing) {
  const ShellResult result =
      sweep("workloads: [lanes.yaml, shuffle_up]\naxes: {warp.width: [8, 16, 32]}", "--dry-run");
  EXPECT_THAT(result.out, StartsWith("6 runs (2 workloads at 3 points), all valid"));
  EXPECT_FALSE(has("out"));
}

TEST_F(SweepSpace, EveryBundledStudyIsValid) {
  EXPECT_THAT(bundled_names(Bundle::study),
              testing::IsSupersetOf({"reconvergence", "register_cache", "shuffle_network",
                                     "warp_scheduler", "warp_width"}));
  for (const std::string& study : bundled_names(Bundle::study)) {
    const ShellResult result = shell("heddle sweep --dry-run " + study);
    EXPECT_EQ(result.status, 0) << result;
  }
}

class SweepRun : public SweepTest {};

TEST_F(SweepRun, ARowHasTheFiguresOfTheSameRunByHand) {
  ASSERT_EQ(sweep(std::string(kLanes) + "axes: {latency.int: [5, 9]}").status, 0);
  EXPECT_FALSE(has("saved.bin"));
  const std::string cycles = rows({"cycles"}).at(1);
  const std::string field = "\"cycles\": " + cycles + ",";
  EXPECT_THAT(shell("heddle run lanes.yaml --config minimal --set latency.int=9 --json -").out,
              HasSubstr(field));
  EXPECT_THAT(read("out/" + rows({"record"})[1]), HasSubstr(field));
  EXPECT_DOUBLE_EQ(std::stod(rows({"speedup"})[1]),
                   std::stod(rows({"cycles"})[0]) / std::stod(cycles));
}

TEST_F(SweepRun, AFailureMarksItsOwnRowAndStopsNothing) {
  const ShellResult result = sweep(R"(max_cycles: 5000
workloads:
  - endless.yaml
  - lanes.yaml
  - {name: dies, exec: [sh, -c, 'kill -SEGV $$']}
  - {name: refuses, exec: [sh, -c, 'exit 7']}
axes: {warp.logical_width: [16, 32]})");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(rows({"status"}),
              ElementsAre("fault", "fault", "mismatch", "ok", "crash", "crash", "failed", "failed"))
      << result;
  const auto causes = rows({"cause"});
  EXPECT_THAT(causes[0], HasSubstr("limit of 5000 cycles"));
  EXPECT_THAT(causes[2], HasSubstr("buffer 'out' differs"));
  EXPECT_THAT(causes[4], HasSubstr("signal 11"));
  EXPECT_THAT(causes[6], HasSubstr("status 7"));
  EXPECT_EQ(rows({"cycles"})[2], "");
  EXPECT_THAT(shell("heddle sweep s.yaml --out out").out, HasSubstr("; 4 to do"));
  EXPECT_THAT(shell("heddle sweep s.yaml --out out --retry").out, HasSubstr("; 7 to do"));
}

TEST_F(SweepRun, ATimeoutIsTriedAgainOnlyUnderAnotherLimit) {
  EXPECT_EQ(sweep("workloads: [endless.yaml]\ntimeout: 50ms").status, 1);
  EXPECT_THAT(rows({"status", "cause"}), ElementsAre("timeout still running after 0.05 s"));
  EXPECT_THAT(shell("heddle sweep s.yaml --out out").out, HasSubstr("; 0 to do"));
  EXPECT_THAT(shell("heddle sweep s.yaml --out out --timeout 0.06").out, HasSubstr("; 1 to do"));
}

TEST_F(SweepRun, OnlyWhatIsNewOrChangedRunsAgain) {
  const std::string text = "workloads: [lanes.yaml, nested_branch]\naxes: {warp.width: ";
  EXPECT_THAT(sweep(text + "[8, 16]}").out, HasSubstr("; 4 to do"));
  EXPECT_THAT(sweep(text + "[16, 8]}").out, HasSubstr("; 0 to do"));
  EXPECT_THAT(sweep(text + "[8, 16, 32]}").out, HasSubstr("; 2 to do"));
  const std::string table = read("out/results.csv");
  shell("for file in out/points/*.csv; do truncate -s -9 $file; break; done");
  EXPECT_THAT(sweep(text + "[8, 16, 32]}").out, HasSubstr("; 1 to do"));
  EXPECT_EQ(read("out/results.csv"), table);

  shell("cp -p k.ptx before; sed -i 's/%n, %n, 0/%n, %n, 1/' k.ptx; touch -r before k.ptx");
  EXPECT_THAT(sweep(text + "[8, 16, 32]}").out, HasSubstr("; 3 to do"));
  EXPECT_THAT(rows({"status"}), ElementsAre("mismatch", "mismatch", "mismatch", "ok", "ok", "ok"));
}

TEST_F(SweepRun, AnInputEditedDuringARunIsNotBelieved) {
  write("data", "");
  sweep("workloads: [{exec: [sh, -c, 'echo more >>data'], inputs: [data]}]");
  EXPECT_THAT(rows({"status", "cause"}),
              ElementsAre("error an input file changed during the sweep"));
}

class SweepDisturbed : public SweepTest {
 protected:
  SweepDisturbed() {
    define(std::string(kLanes) + "axes: {latency.int: {from: 4, to: 27}}");
    shell("heddle sweep s.yaml --out calm");
  }

  void expect_the_calm_table() const {
    EXPECT_THAT(rows({"status"}), AllOf(testing::SizeIs(24), Each("ok")));
    EXPECT_EQ(read("out/results.csv"), read("calm/results.csv"));
  }
};

TEST_F(SweepDisturbed, KilledAtRandomMomentsItEndsWithTheSameTable) {
  const ShellResult result = shell(R"sh(RANDOM=1
    for round in $(seq 8); do
      heddle sweep s.yaml --out out >/dev/null &
      await '(( $(ls out/points/*.csv 2>/dev/null | wc -l) >= 2 * round - 2 ))'
      sleep 0.00$((RANDOM % 10)); kill -KILL $!; wait $!
    done
    heddle sweep s.yaml --out out)sh");
  EXPECT_THAT(result.out, AllOf(HasSubstr(" to do"), Not(HasSubstr("; 24 to do"))));
  expect_the_calm_table();
  EXPECT_EQ(shell("ls out/.scratch").out, "lock\n");
}

TEST_F(SweepDisturbed, AfterAFullDiskItEndsWithTheSameTable) {
  EXPECT_NE(shell("trap '' XFSZ; ulimit -f 4; heddle sweep s.yaml --out out").status, 0);
  EXPECT_EQ(shell("heddle sweep s.yaml --out out").status, 0);
  expect_the_calm_table();
}

TEST_F(SweepDisturbed, TwoSweepsShareAFolder) {
  EXPECT_EQ(
      shell("heddle sweep s.yaml --out out & heddle sweep s.yaml --out out && wait $!").status, 0);
  expect_the_calm_table();
}

TEST_F(SweepDisturbed, ShardsAddUpToTheWhole) {
  EXPECT_EQ(shell("heddle sweep s.yaml --out out --shard 1/3").status, 0);
  const auto statuses = rows({"status"});
  EXPECT_EQ(std::count(statuses.begin(), statuses.end(), "pending"), 16);
  EXPECT_EQ(shell("heddle sweep s.yaml --out out --collect").status, 1);
  shell(
      "heddle sweep s.yaml --out out --shard 2/3 & heddle sweep s.yaml --out out --shard 3/3; "
      "wait");
  expect_the_calm_table();
}

TEST_F(SweepRun, CtrlCKeepsWhatIsDoneAndLeavesNoProcess) {
  define("workloads: [lanes.yaml, {exec: [sh, -c, 'echo $$ >pid; exec sleep 600']}]");
  const ShellResult result = shell(R"(heddle sweep s.yaml --out out --jobs 1 &
    await '[[ -s pid ]]'; kill -INT $!; wait $!; echo status $?
    await '! grep -qs "^State:.[RS]" /proc/$(<pid)/status')");
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, HasSubstr("status 130"));
  EXPECT_THAT(rows({"status"}), ElementsAre("ok", "pending"));
}

TEST_F(SweepRun, ATerminalShowsProgressAndTheTimeLeft) {
  if (shell("script -qc true /dev/null").status != 0) GTEST_SKIP() << "there is no pseudo-terminal";
  define("workloads: [lanes.yaml, endless.yaml]");
  const ShellResult result = shell(R"(
    script -qfec 'echo $$ >pid; exec heddle sweep s.yaml --out out' screen >/dev/null &
    await 'grep -qs left screen'; kill -INT $(<pid); wait $!)");
  EXPECT_EQ(result.status, 130) << result;
  EXPECT_THAT(read("screen"), HasSubstr("] 1 of 2 runs, about "));
}

TEST_F(SweepRun, NamesStayText) {
  sweep(R"x(workloads: [{name: '=1+1, "$(touch ran)"', file: lanes.yaml}])x");
  EXPECT_THAT(read("out/results.csv"), HasSubstr(R"x("'=1+1, ""$(touch ran)""",minimal,ok)x"));
  EXPECT_FALSE(has("ran"));
}

TEST_F(SweepRun, TheAnswersRankPointsAndWarnOfAnIdleAxis) {
  const ShellResult result = sweep(std::string(kLanes) + R"(axes:
  latency.global: [900, 100]
  sm.registers: [8192, 4096]
baseline: {latency.global: 900, sm.registers: 8192})");
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("'sm.registers' changed nothing"), Not(HasSubstr("latency"))));
  EXPECT_THAT(result.out, HasSubstr("baseline latency.global=900 sm.registers=8192"));
  EXPECT_THAT(result.out, testing::ContainsRegex("geomean\n  100 "));
  EXPECT_THAT(result.out, testing::ContainsRegex("latency.global +900 +1.000\n"));
  // Fewer registers cost nothing in speed, so the front is one point.
  EXPECT_THAT(result.out, testing::ContainsRegex("speed-up\n  100 +4096 +131,072 [^\n]*\n\n"));
}

TEST_F(SweepRun, TheAnswersShowEveryValueOrSayHowManyTheyLeaveOut) {
  const std::string out = sweep(std::string(kLanes) + "axes: {latency.int: {from: 4, to: 18}}").out;
  const std::string effects = out.substr(out.find("Effect of each axis"));
  for (int value = 4; value <= 18; ++value)
    EXPECT_THAT(effects,
                testing::ContainsRegex(" " + std::to_string(value) + " +[01]\\.[0-9]{3}\n"));
  EXPECT_THAT(out, HasSubstr("... and 3 more points"));
  EXPECT_THAT(sweep(std::string(kLanes) + "axes: {latency.int: {from: 4, to: 36}}").out,
              HasSubstr("(32 of 33 values)"));
}

TEST_F(SweepRun, WithAFailedBaselineTheOthersAreRankedByCycles) {
  const ShellResult result = sweep(std::string(kLanes) + R"(
axes: {warp.logical_width: [16, 32], latency.int: [9, 5]}
baseline: {warp.logical_width: 16, latency.int: 9})");
  EXPECT_THAT(
      result.out,
      AllOf(HasSubstr("by cycles, since the baseline"),
            testing::ContainsRegex("geomean\n  32 +5 [^\n]*\n  32 +9 [^\n]*\n  Not ranked")));
}

}  // namespace
}  // namespace heddle::test
