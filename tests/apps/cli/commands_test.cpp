// The heddle program, as a user at a shell meets it.
#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "runtime/bundled.hpp"
#include "support/csv.hpp"
#include "support/text.hpp"
#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// Four instructions and then, on line 9, a store of each thread's index to out[index].
constexpr const char* kStore = R"(.version 7.0
.target sm_70
.address_size 64
.entry store(.param .u64 out) {
  .reg .b32 %t; .reg .b64 %a;
  mov.u32 %t, %tid.x;
  ld.param.u64 %a, [out];
  mad.wide.u32 %a, %t, 4, %a;
  st.global.u32 [%a], %t;
  ret;
}
)";

/// Counts for far longer than any test runs.
constexpr const char* kEndless = R"(.version 7.0
.target sm_70
.entry endless() {
  .reg .b64 %n; .reg .pred %p;
  mov.u64 %n, 0;
again:
  add.u64 %n, %n, 1;
  setp.ne.u64 %p, %n, 0;
  @%p bra again;
}
)";

class Cli : public testing::Test, protected Workspace {
 protected:
  Cli() {
    write("store.ptx", kStore);
    write("endless.ptx", kEndless);
  }

  void write_workload(const std::string& buffer) const {
    write("w.yaml", "ptx: store.ptx\nbuffers:\n  out: {type: u32, " + buffer +
                        "}\nlaunches:\n  - {kernel: store, block: 4, args: [out]}\n");
  }

  ShellResult run(const std::string& words) const {
    return shell("heddle run --config minimal --json r.json " + words);
  }
  Json record() const { return Json::parse(read("r.json")); }
};

void expect_slots_add_up(const Json& figures) {
  const Json& slots = figures.at("issue_slots");
  auto sum = slots.at("issued").get<uint64_t>();
  for (const Json& count : slots.at("stalls")) sum += count.get<uint64_t>();
  EXPECT_EQ(sum, slots.at("total").get<uint64_t>());
}

TEST_F(Cli, ARunThatMeetsItsExpectationsExitsZero) {
  write_workload("expect: [0, 1, 2, 3], save: out.bin");
  const ShellResult result = run("w.yaml");
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, StartsWith("w on minimal: ok, 1 buffer as expected"));
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(read("out.bin").size(), 16);
  const Json json = record();
  EXPECT_EQ(json["format"], 1);
  EXPECT_EQ(json["status"], "ok");
  EXPECT_EQ(json["config"]["gpu"]["sm_count"], 1);
  EXPECT_EQ(json["total"]["warp_instructions"], 5);
  EXPECT_EQ(json["total"]["thread_instructions"], 20);
  EXPECT_EQ(json["total"]["simd_efficiency"], 0.125);
  EXPECT_EQ(json["total"]["issue_slots"]["total"], json["total"]["cycles"]);
  EXPECT_EQ(json["kernels"][0]["name"], "store");
  for (const auto& [key, value] : json["total"].items())
    EXPECT_EQ(json["kernels"][0].at(key), value) << key;
}

TEST_F(Cli, AMismatchExitsOne) {
  write_workload("expect: [0, 1, 7, 3]");
  const ShellResult result = run("w.yaml");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, AllOf(HasSubstr("w.yaml:3"), HasSubstr("out[2] is 2, expected 7")));
  EXPECT_EQ(record()["status"], "mismatch");
  EXPECT_EQ(record()["mismatches"][0]["first"],
            Json::parse(R"([{"index":2,"got":2,"expected":7}])"));
}

TEST_F(Cli, AFaultExitsThreeAndKeepsAnEarlierSave) {
  write_workload("count: 3, save: out.bin");
  write("out.bin", "earlier");
  const ShellResult result = run("w.yaml");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("store.ptx:9"), HasSubstr("'out'"), HasSubstr("(3,0,0)")));
  EXPECT_EQ(read("out.bin"), "earlier");
  EXPECT_EQ(record()["status"], "fault");
  EXPECT_EQ(record()["fault"]["line"], 9);
  expect_slots_add_up(record()["total"]);
}

TEST_F(Cli, ASanitizerFindingExitsOne) {
  shell("sed 's/mov.u32 %t, %tid.x;//' store.ptx >unset.ptx");
  EXPECT_EQ(run("store.ptx --sanitize --arg 'u32[32]'").status, 0);
  EXPECT_EQ(run("--sanitize unset.ptx --block 1 --arg 'u32[32]'").status, 1);
  EXPECT_EQ(record()["findings"][0]["severity"], "error");
  EXPECT_EQ(record()["findings"][0]["line"], 9);
}

TEST_F(Cli, AnOutputThatFailsDoesNotCostTheOthers) {
  const ShellResult result = run("nested_branch --csv /dev/full >/dev/full");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("No space left"));
  EXPECT_EQ(record()["status"], "ok");
}

TEST_F(Cli, TheCycleLimitIsAFault) {
  EXPECT_EQ(run("endless.ptx --max-cycles 1e3").status, 3);
  EXPECT_EQ(record()["fault"]["kind"], "cycle_limit");
  EXPECT_EQ(record()["total"]["cycles"], 1000);
}

TEST_F(Cli, CtrlCStillWritesTheRecord) {
  const ShellResult result = shell(R"(
    heddle run endless.ptx --config minimal --json r.json --trace masks >trace &
    await '[[ -s trace ]]'; kill -INT $!; wait $!)");
  EXPECT_EQ(result.status, 130) << result;
  EXPECT_EQ(record()["status"], "interrupted");
  EXPECT_GT(record()["total"]["cycles"], 0);
  expect_slots_add_up(record()["total"]);
}

TEST_F(Cli, ProgressShowsOnATerminal) {
  if (shell("script -qc true /dev/null").status != 0) GTEST_SKIP() << "there is no pseudo-terminal";
  const ShellResult result = shell(R"(
    script -qfec 'echo $$ >pid; exec heddle run endless.ptx --config minimal' screen >/dev/null &
    await 'grep -qs blocks screen'; kill -INT $(<pid); wait $!)");
  EXPECT_EQ(result.status, 130) << result;
  EXPECT_THAT(read("screen"), AllOf(HasSubstr("\rendless ["), HasSubstr("0/1 blocks")));
}

TEST_F(Cli, BadUsageExitsTwoAndSaysWhy) {
  for (const auto& [words, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"", "Usage: heddle COMMAND"},
           {"rnu scan", "did you mean 'run'"},
           {"run", "too few arguments"},
           {"run scan scan", "unexpected argument"},
           {"run scna", "did you mean 'scan'"},
           {"run scan --func", "unknown option '--func'"},
           {"run scan --jsno=x", "did you mean '--json'"},
           {"run scan --json", "missing"},
           {"run scan --config v100 --config minimal", "given twice"},
           {"run scan --set warp.width=3", "power of two"},
           {"run scan --trace all", "masks or ocelot"},
           {"run scan --trace ocelot", "reconvergence.policy=ipdom"},
           {"run scan --max-cycles -5", "whole number"},
           {"run scan --block 4", "bare .ptx"},
           {"run scan --json - --csv -", "cannot both"},
           {"run store.ptx", "takes 1 argument"},
           {"run endless.ptx --block 4x4", "X[,Y[,Z]]"},
           {"run endless.ptx --block 4096", "threads"},
           {"run endless.ptx --json no/such.json", "cannot write 'no/such.json'"},
           {"run endless.ptx --csv endless.ptx", "would overwrite the input"},
           {"config none.yaml", "no file 'none.yaml'"},
       }) {
    const ShellResult result = shell("heddle " + words);
    EXPECT_EQ(result.status, 2) << words;
    EXPECT_EQ(result.out, "") << words;
    EXPECT_THAT(result.err, HasSubstr(cause)) << words;
  }
}

TEST_F(Cli, ABarePtxFileTakesItsLaunchFromOptions) {
  EXPECT_EQ(run("store.ptx --grid 2,3 --block 8 --arg 'u32[8]'").status, 0);
  EXPECT_EQ(record()["kernels"][0]["grid"], Json::parse("[2,3,1]"));
  EXPECT_EQ(record()["total"]["thread_instructions"], 6 * 8 * 5);
  EXPECT_EQ(run("store.ptx --kernel store --block 2 --arg '{type: u32, expect: [0, 5]}'").status,
            1);
}

TEST_F(Cli, AFunctionalRecordHasZerosForTime) {
  const ShellResult result = shell("heddle run nested_branch --functional --json -");
  const Json total = Json::parse(result.out)["total"];
  EXPECT_EQ(total["cycles"], 0);
  EXPECT_EQ(total["issue_slots"], Json::parse(R"({"total":0,"issued":0,"stalls":{}})"));
  const Json branches = Json::parse(result.out)["kernels"][0]["branches"];
  ASSERT_EQ(branches.size(), 3);
  for (const Json& branch : branches) EXPECT_EQ(branch["divergent"], 1);
}

TEST_F(Cli, RepeatedRunsGiveTheSameRecord) {
  const auto once = [&] {
    Json json = Json::parse(shell("heddle run histogram --set gpu.sm_count=4 --json -").out);
    json.erase("host");
    return json;
  };
  EXPECT_EQ(once(), once());
}

TEST_F(Cli, TheCsvHasARowForEachLaunchAndTheTotal) {
  const auto rows = parse_csv(shell("heddle run scan --functional --csv -").out);
  ASSERT_EQ(rows.size(), 5);
  const size_t column =
      std::find(rows[0].begin(), rows[0].end(), "warp_instructions") - rows[0].begin();
  EXPECT_EQ(rows[3][1], "add_offsets");
  EXPECT_EQ(rows[4][0], "total");
  EXPECT_EQ(std::stol(rows[4].at(column)),
            std::stol(rows[1][column]) + std::stol(rows[2][column]) + std::stol(rows[3][column]));
}

TEST_F(Cli, TheSummaryFitsAScreen) {
  const std::string text = shell("heddle run shuffle_up --set gpu.sm_count=2").out;
  EXPECT_LE(split(text, '\n').size(), 40);
  for (const std::string& line : split(text, '\n')) EXPECT_LE(display_width(line), 100) << line;
  for (const char* part : {"Cycles", "IPC", "SIMD efficiency", "Limited by", "issued", "Divergence",
                           "depth", "bank conflict", "7 shuffles"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST_F(Cli, ATraceHasStandardOutputToItself) {
  const ShellResult result = run("store.ptx --block 4 --arg 'u32[4]' --trace ocelot");
  EXPECT_THAT(result.out,
              AllOf(StartsWith("Running kernel store\n"), testing::EndsWith("Finished kernel\n")));
  EXPECT_THAT(result.err, HasSubstr("Cycles"));
}

TEST_F(Cli, OddFileNamesAndEncodingsChangeNothing) {
  const ShellResult result = shell(R"(
    name=$'caf\xe9 "ü".ptx'
    sed 's/$/\r/' store.ptx | iconv -t UTF-16 >"$name"
    heddle run "$name" --functional --arg 'u32[1]' --json r.json)");
  EXPECT_EQ(result.status, 3) << result;
  EXPECT_EQ(record()["fault"]["file"], "caf\ufffd \"ü\".ptx");
  EXPECT_EQ(record()["fault"]["line"], 9);
}

TEST_F(Cli, CheckLooksAtEveryFileAndRunsNothing) {
  write_workload("count: 1, save: out.bin");
  write("c.yaml", "warp: {width: 8}");
  write("s.yaml", "workloads: [w.yaml]\naxes: {warp.width: [8, 16]}");
  const ShellResult good = shell("heddle check store.ptx w.yaml c.yaml s.yaml");
  EXPECT_EQ(good.status, 0) << good;
  EXPECT_THAT(good.out, AllOf(HasSubstr("PTX with 1 kernel"), HasSubstr("a workload"),
                              HasSubstr("a config"), HasSubstr("2 runs")));
  EXPECT_FALSE(has("out.bin"));

  const ShellResult bad =
      shell("sed s/mad.wide/mda.wide/ store.ptx >bad.ptx; heddle check bad.ptx none.yaml c.yaml");
  EXPECT_EQ(bad.status, 2);
  EXPECT_THAT(bad.err, AllOf(HasSubstr("bad.ptx:8"), HasSubstr("none.yaml")));
  EXPECT_EQ(bad.out, "c.yaml: ok, a config\n");
}

TEST_F(Cli, ConfigPrintsWhatLoadsAgain) {
  const ShellResult result =
      shell("heddle config minimal --set warp.width=8 >a.yaml && heddle config a.yaml");
  EXPECT_EQ(result.out, read("a.yaml"));
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("\n  width: 8\n"), HasSubstr("  # Streaming multiprocessors")));
}

TEST_F(Cli, ItDescribesItself) {
  EXPECT_THAT(shell("heddle list").out, AllOf(HasSubstr("minimal"), HasSubstr("matmul"),
                                              HasSubstr("lrr"), HasSubstr("ipdom")));
  EXPECT_EQ(shell("heddle --version").out, std::string("heddle ") + version() + "\n");
  for (const std::string command : {"run", "check", "config", "list", "sweep", "reference"}) {
    EXPECT_THAT(shell("heddle --help").out, HasSubstr("\n  " + command));
    EXPECT_THAT(shell("heddle " + command + " --help").out, StartsWith("Usage: heddle " + command));
  }
  EXPECT_THAT(shell("heddle reference parameters").out, HasSubstr("| `warp.width` | 32 lanes |"));
  EXPECT_THAT(
      shell("heddle reference counters").out,
      AllOf(HasSubstr("`issue_slots.stalls.no_warp` | sum"), HasSubstr("`l2.hit_rate` | derived")));
}

class BundledWorkload : public Cli, public testing::WithParamInterface<std::string> {};

TEST_P(BundledWorkload, MatchesItsReferenceWithAndWithoutTiming) {
  for (const std::string mode : {" --functional", ""}) {
    const ShellResult result = shell("heddle run --json r.json " + GetParam() + mode);
    ASSERT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.out, HasSubstr("as expected"));
  }
  const Json json = record();
  EXPECT_GT(json["total"]["cycles"], 0);
  expect_slots_add_up(json["total"]);
  for (const Json& kernel : json["kernels"]) expect_slots_add_up(kernel);
}

INSTANTIATE_TEST_SUITE_P(All, BundledWorkload, testing::ValuesIn(bundled_names(Bundle::workload)),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace heddle::test
