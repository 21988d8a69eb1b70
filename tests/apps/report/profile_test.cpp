// Profiles, timelines and warp steps in the record, and `heddle diff`.
#include <map>

#include "support/text.hpp"
#include "tests/apps/report/views_fixture.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Counts = std::map<std::string, uint64_t>;

class Profile : public Views {};
class Steps : public Views {};

class Diff : public Views {
 protected:
  /// Of a.json and run.json.
  void expect_each_table_to_sum_to(int64_t whole) {
    unsigned tables = 0;
    std::optional<int64_t> sum;
    for (const std::string& line : split(heddle("diff a.json run.json --lines 5"), '\n')) {
      std::string change = line.substr(line.rfind(' ') + 1);
      std::erase(change, ',');
      if (change == "Change") {
        sum = 0;
      } else if (line.starts_with("  Total")) {
        EXPECT_EQ(std::stoll(change), whole);
        EXPECT_EQ(std::exchange(sum, {}), whole);
        ++tables;
      } else if (sum) {
        *sum += std::stoll(change);
      }
    }
    EXPECT_EQ(tables, 4);  // Causes, kernels, source lines and PTX lines.
  }
};

/// Adds the counts that are not zero.
void add(Counts& sum, const std::string& name, const json& count) {
  if (count != 0) sum[name] += count.get<uint64_t>();
}

void add_each(Counts& sum, const json& counts) {
  for (const auto& count : counts.items()) add(sum, count.key(), count.value());
}

Counts slots_of(const json& record) {
  Counts slots;
  add(slots, "issued", record["total"]["issue_slots"]["issued"]);
  add_each(slots, record["total"]["issue_slots"]["stalls"]);
  return slots;
}

void expect_lines_add_up(const json& record, const std::string& lines) {
  Counts expected = slots_of(record);
  add(expected, "executions", record["total"]["warp_instructions"]);
  add(expected, "lanes", record["total"]["thread_instructions"]);
  add(expected, "lost_lane_cycles", record["total"]["divergence"]["lost_lane_cycles"]);
  Counts sum;
  for (const json& profile : record["profiles"]) {
    add_each(sum, profile["no_line"]);
    for (const json& line : profile[lines]) {
      add_each(sum, line["stalls"]);
      for (const char* name : {"issued", "executions", "lanes", "lost_lane_cycles"})
        add(sum, name, line.value(name, json(0)));
    }
  }
  EXPECT_EQ(sum, expected) << lines;
}

void expect_timeline_adds_up(const json& record) {
  const json& timeline = record["timeline"];
  Counts sum;
  for (const json& count : timeline["issued"]) add(sum, "issued", count);
  for (const auto& cause : timeline["stalls"].items()) {
    for (const json& count : cause.value()) add(sum, cause.key(), count);
  }
  EXPECT_EQ(sum, slots_of(record));
  EXPECT_EQ(timeline["end"].back(), record["total"]["cycles"]);
  EXPECT_LE(timeline["end"].size(), 200);
}

TEST_F(Profile, ADependencyNamesTheWaiterAndItsProducer) {
  const json profile = run("chain.ptx --config minimal --set latency.int=10")["profiles"][0];
  EXPECT_EQ(profile["instructions"][1], json::parse(R"({
    "line": 10, "text": "add.s32 %r1, %r1, 2", "source_file": 0, "source_line": 3,
    "executions": 1, "lanes": 32, "issued": 1, "stalls": {"execution_dependency": 9},
    "waits": [{"cause": "execution_dependency", "instruction": 0, "line": 8, "slots": 9}]})"));
  const json& source = profile["source_lines"][2];
  EXPECT_EQ(source["text"], "  x += 2, x += 3;");
  EXPECT_EQ(source["executions"], 2);
  EXPECT_EQ(source["stalls"], json({{"execution_dependency", 18}}));
  EXPECT_EQ(profile["no_line"]["no_warp"], 5);
}

TEST_F(Profile, TheSummaryLeadsWithTheHottestLine) {
  EXPECT_THAT(heddle("run chain.ptx --config minimal --set latency.int=10"),
              ContainsRegex("hottest lines[^\n]*\n +[0-9.]+% +chain.cu:3 +x \\+= 2, x \\+= 3; "
                            "+execution_dependency on line 2\n"));
}

TEST_F(Profile, LinesAndIntervalsAddUpToTheTotals) {
  for (const char* arguments :
       {"scan --set gpu.sm_count=8", "nested_branch", "shuffle_up --set warp.width=8",
        "nested_branch --set reconvergence.policy=dual_path"}) {
    SCOPED_TRACE(arguments);
    const json record = run(arguments);
    expect_lines_add_up(record, "instructions");
    expect_lines_add_up(record, "source_lines");
    expect_timeline_adds_up(record);
  }
  expect_lines_add_up(run("nested_branch --functional"), "instructions");
}

TEST_F(Profile, TheyAddUpAfterAFault) {
  shell("sed 's/ret;/trap;/' chain.ptx > trap.ptx");
  for (const char* arguments :
       {"trap.ptx", "chain.ptx --config minimal --max-cycles 11", "chain.ptx --max-cycles 11"}) {
    SCOPED_TRACE(arguments);
    EXPECT_EQ(shell(std::string("heddle run --json run.json ") + arguments).status, 3);
    const json record = json::parse(read("run.json"));
    expect_lines_add_up(record, "instructions");
    expect_timeline_adds_up(record);
  }
}

TEST_F(Profile, ManyLaunchesShareOneProfileAndOneBoundedTimeline) {
  write_launches("many.yaml", 250);
  const json record = run("many.yaml --config minimal --set gpu.launch_cycles=7");
  ASSERT_EQ(record["profiles"].size(), 1);
  EXPECT_EQ(record["profiles"][0]["instructions"][0]["executions"], 250);
  EXPECT_EQ(record["profiles"][0]["no_line"]["launch"], 250 * 7);
  expect_timeline_adds_up(record);
}

TEST_F(Profile, OnlySourceCodeIsQuoted) {
  write("notes.txt", "private\nprivate\nprivate\n");
  shell("sed -i 's/chain.cu/notes.txt/' chain.ptx");
  const json lines = run("chain.ptx --config minimal")["profiles"][0]["source_lines"];
  EXPECT_EQ(lines.size(), 3);
  EXPECT_THAT(read("run.json"), Not(HasSubstr("private")));
}

TEST_F(Steps, TheyShowMasksTheStackAndShuffleSources) {
  EXPECT_FALSE(run("fork.ptx --config minimal").contains("warp_steps"));
  const json steps = run("fork.ptx --config minimal --record-warp")["warp_steps"]["steps"];
  ASSERT_EQ(steps.size(), 6);
  EXPECT_EQ(steps[2]["enabled"], "0xff");
  EXPECT_EQ(steps[3]["active"], "0xffffff00");
  EXPECT_EQ(steps[3]["stack"].front()["join"], 4);
  EXPECT_EQ(steps[3]["stack"].back()["lanes"], "0xffffffff");
  EXPECT_EQ(steps[3]["stack"].back()["at"], 4);
  ASSERT_EQ(steps[4]["shuffle"]["to"].size(), 30);
  for (int lane = 0; lane < 30; ++lane) {
    EXPECT_EQ(steps[4]["shuffle"]["to"][lane], lane);
    EXPECT_EQ(steps[4]["shuffle"]["from"][lane], lane + 2);
  }
}

TEST_F(Steps, ANarrowWarpReceivesFromItsNeighbour) {
  const json warp =
      run("fork.ptx --block 32 --grid 3 --set warp.width=4 --record-warp "
          "--trace-block 2 --trace-warp 1")["warp_steps"];
  EXPECT_EQ(warp["block"], 2);
  EXPECT_EQ(warp["warp"], 1);
  json shuffle;
  for (const json& step : warp["steps"]) shuffle = step.value("shuffle", shuffle);
  EXPECT_EQ(shuffle, json({{"from", {2, 3, 4, 5}}, {"to", {0, 1, 2, 3}}}));
}

TEST_F(Steps, AnEndlessWarpIsCutShort) {
  shell("sed -i 's/  ret;/  L: bra L;/' chain.ptx");
  shell("heddle run chain.ptx --functional --max-cycles 9000 --record-warp --json run.json");
  const json warp = json::parse(read("run.json"))["warp_steps"];
  EXPECT_EQ(warp["steps"].size(), 2000);
  EXPECT_EQ(warp["truncated"], true);
}

TEST_F(Diff, ALongerLatencyIsLaidOnItsCauseAndItsLines) {
  heddle("run chain.ptx --config minimal --set latency.int=4 --json a.json");
  heddle("run chain.ptx --config minimal --set latency.int=10 --json b.json");
  EXPECT_THAT(heddle("diff a.json b.json"),
              AllOf(ContainsRegex("latency.int +4 +10\n"), HasSubstr("from 20 to 38: +18 (+90.0%)"),
                    ContainsRegex("execution_dependency +6 +18 +\\+12\n +drain +2 +8 +\\+6\n"),
                    ContainsRegex("chain.cu:3 [^\n]* 8 +20 +\\+12\n"),
                    ContainsRegex("chain.ptx:11 [^\n]* 4 +10 +\\+6\n")));
}

TEST_F(Diff, ThePartsSumToTheChangeAcrossMachinesOfDifferentSizes) {
  const int64_t before = run("scan --set gpu.sm_count=7")["total"]["cycles"];
  shell("mv run.json a.json");
  const int64_t after = run("scan --set gpu.sm_count=11 --set warp.width=16")["total"]["cycles"];
  expect_each_table_to_sum_to(after - before);
}

TEST_F(Diff, LaunchesThatOverlapCountTheirIdleSlotsOnce) {
  write("two.yaml", R"(ptx: chain.ptx
launches: [{kernel: chain, block: 32, stream: 1}, {kernel: chain, block: 32, stream: 2}])");
  const int64_t before = run(path("two.yaml") + " --set gpu.max_launches=1")["total"]["cycles"];
  shell("mv run.json a.json");
  const int64_t after = run(path("two.yaml"))["total"]["cycles"];
  EXPECT_LT(after, before);
  expect_each_table_to_sum_to(after - before);
}

TEST_F(Diff, LinesThatOnlyMovedAreMatched) {
  heddle("run chain.ptx --config minimal --json a.json");
  shell("sed -i '1i // A new first line.' chain.ptx");
  heddle("run chain.ptx --config minimal --json b.json");
  EXPECT_THAT(heddle("diff a.json b.json"),
              AllOf(HasSubstr("The configs are the same"), HasSubstr("Both take 20 cycles"),
                    Not(ContainsRegex(" [-+][0-9]+\n"))));
}

TEST_F(Diff, RunsWithoutTimingCompareInstructions) {
  heddle("run fork.ptx --block 32 --functional --json a.json");
  heddle("run fork.ptx --block 32 --set warp.width=8 --json b.json");
  // Four warps run the six instructions, but one of them skips the add.
  EXPECT_THAT(heddle("diff a.json b.json"),
              AllOf(HasSubstr("A has no timing"), ContainsRegex("Total +6 +23 +\\+17\n")));
}

TEST_F(Diff, AFileThatIsNotAWholeRecordIsRefusedByBothCommands) {
  const json record = run("chain.ptx --config minimal");
  const auto with = [&](const char* pointer, const json& value) {
    json changed = record;
    changed[json::json_pointer(pointer)] = value;
    return changed.dump();
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "is empty"},
      {"{\n\"format\": 1,\n\"sta", "bad.json:3: the JSON ends too early"},
      {"\ncycles,ipc\n", "bad.json:2: this is not valid JSON"},
      {"[1, 2]", "not a result record"},
      {R"({"traceEvents": []})", "no whole number 'format'"},
      {std::string(100'000, '[') + std::string(100'000, ']'), "not a result record"},
      {with("/format", 2), "has format 2"},
      {with("/total/cycles", "many"), "no whole number 'cycles'"},
      {with("/total/issue_slots/issued", 5), "do not add up"},
  };
  for (const auto& [text, message] : cases) {
    write("bad.json", text);
    EXPECT_THAT(refusal("diff run.json bad.json"), HasSubstr(message));
    EXPECT_THAT(refusal("report bad.json -o page.html"), HasSubstr(message));
  }
  json old = json::parse(with("/kernels/0/timed", "x"));
  old.erase("cause");
  write("bad.json", old.dump());
  EXPECT_THAT(refusal("diff run.json bad.json"), HasSubstr("is damaged"));
  write("bad.json", with("/profiles/0/instructions/0/issued", "one"));
  EXPECT_THAT(refusal("diff run.json bad.json"), HasSubstr("is damaged"));
  EXPECT_THAT(refusal("report run.json -o ./run.json"), HasSubstr("would overwrite"));
  EXPECT_THAT(refusal("report . -o page.html"), HasSubstr("no results.csv"));
  write("results.csv", "workload,status,cycles\nscan,ok,5\nscan,o");
  EXPECT_THAT(refusal("report . -o page.html"), HasSubstr("row 2 has 2 cells"));
  EXPECT_FALSE(has("page.html"));
}

}  // namespace
}  // namespace heddle::test
