// The three trace formats. GTKWave reads the waveforms; Debian has no reader of the other two, so
// they are held to the rules of their specifications.
#include <map>
#include <set>
#include <sstream>

#include "support/text.hpp"
#include "tests/apps/report/views_fixture.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

/// Blocks take turns on three SMs, for several times as long as the traces' buffer lasts.
const std::string kCrowd =
    "fork.ptx --grid 40 --block 64 --set gpu.sm_count=3 --set sm.max_blocks=2 "
    "--set latency.shuffle=500 ";

class Traces : public Views {
 protected:
  /// The events of trace.json in one category.
  std::vector<json> events(const std::string& category) const {
    const json trace = json::parse(read("trace.json"));
    std::vector<json> found;
    for (const json& event : trace.at("traceEvents")) {
      if (event.value("cat", "") == category) found.push_back(event);
    }
    return found;
  }
};

/// Slices on a thread must nest, and each asynchronous slice must begin before it ends.
void expect_well_formed(const json& events) {
  std::map<json, uint64_t> busy_until;
  std::set<json> open;
  for (const json& event : events) {
    const std::string phase = event.at("ph");
    const json thread = {event.at("pid"), event.at("tid")};
    if (phase == "M") continue;
    const uint64_t time = event.at("ts");
    if (phase == "b" || phase == "e") {
      const json slice = {event.at("pid"), event.at("cat"), event.at("name"), event.at("id2")};
      ASSERT_TRUE(phase == "b" ? open.insert(slice).second : open.erase(slice) == 1) << event;
      continue;
    }
    ASSERT_GE(time, busy_until[thread]) << event;
    busy_until[thread] = time + event.value("dur", 0);
    if (phase == "X") continue;
    ASSERT_TRUE(phase == "B" ? open.insert(thread).second : open.erase(thread) == 1) << event;
  }
  EXPECT_TRUE(open.empty());
}

/// Replays a Kanata log, and gives the cycle in which each operation began.
std::vector<uint64_t> replay_kanata(const std::string& log) {
  const std::map<std::string, size_t> lengths = {{"Kanata", 2}, {"C=", 2}, {"C", 2}, {"I", 4},
                                                 {"L", 4},      {"S", 4},  {"R", 4}};
  std::vector<uint64_t> starts;
  std::set<uint64_t> alive;
  uint64_t now = 0;
  EXPECT_TRUE(log.starts_with("Kanata\t0004\nC=\t"));
  for (const std::string& line : split(trim(log), '\n')) {
    const std::vector<std::string> fields = split(line, '\t');
    EXPECT_EQ(fields.size(), lengths.at(fields[0])) << line;
    const uint64_t number = std::stoull(fields[1]);
    if (fields[0] == "C=" || fields[0] == "C") {
      now += number;
    } else if (fields[0] == "I") {
      EXPECT_EQ(number, starts.size());
      starts.push_back(now);
      alive.insert(number);
    } else if (fields[0] != "Kanata") {
      EXPECT_TRUE(fields[0] == "R" ? alive.erase(number) == 1 : alive.contains(number)) << line;
    }
  }
  EXPECT_TRUE(alive.empty());
  return starts;
}

using Changes = std::vector<std::pair<uint64_t, uint64_t>>;

/// The times and values of each signal of a dump, by its full name.
std::map<std::string, Changes> read_dump(const std::string& text) {
  std::map<std::string, Changes> signals;
  std::map<std::string, std::string> names;
  std::vector<std::string> scopes;
  std::istringstream words(text);
  uint64_t now = 0;
  bool in_header = true;
  for (std::string word, code, name; words >> word;) {
    if (word == "$scope" && words >> word >> name) {
      scopes.push_back(name);
    } else if (word == "$upscope") {
      scopes.pop_back();
    } else if (word == "$var" && words >> word >> word >> code >> name) {
      names[code] = join(scopes, ".") + "." + name;
    } else if (in_header || word[0] == '$') {
      in_header &= word != "$enddefinitions";
    } else if (word[0] == '#') {
      now = std::stoull(word.substr(1));
    } else if (word[0] == 'b' && words >> code) {
      signals[names.at(code)].emplace_back(now, std::stoull(word.substr(1), nullptr, 2));
    } else {
      signals[names.at(word.substr(1))].emplace_back(now, word[0] - '0');
    }
  }
  return signals;
}

TEST_F(Traces, ChromeSlicesRunFromIssueToCompletion) {
  heddle("run chain.ptx --config minimal --set latency.int=10 --chrome-trace trace.json");
  std::vector<std::pair<int, int>> issues;
  for (const json& event : events("issue")) issues.emplace_back(event["ts"], event["args"]["line"]);
  EXPECT_THAT(issues, ElementsAre(Pair(5, 8), Pair(15, 10), Pair(25, 11), Pair(26, 13)));
  std::vector<int> edges;
  for (const json& event : events("pipe")) edges.push_back(event["ts"]);
  EXPECT_THAT(edges, ElementsAre(5, 15, 15, 25, 25, 35));
}

TEST_F(Traces, TheKonataLogOfAChainIsAsWorkedByHand) {
  heddle("run chain.ptx --config minimal --set latency.int=10 --konata log --trace-cycles 15-24");
  EXPECT_EQ(read("log"),
            "Kanata\t0004\nC=\t15\nI\t0\t0\t0\nL\t0\t0\tb0 w0 10: add.s32 %r1, %r1, 2\n"
            "L\t0\t1\tSM 0, mask 11111111111111111111111111111111\nS\t0\t0\tIs\n"
            "C\t1\nS\t0\t0\tint\nC\t9\nR\t0\t0\t0\n");
}

TEST_F(Traces, EveryIssueOfManySmsAppearsOnceAndInOrder) {
  for (const char* width : {"8", "32"}) {
    const json plain = run(kCrowd + "--set warp.width=" + width);
    const json record =
        run(kCrowd + "--chrome-trace trace.json --konata log --set warp.width=" + width);
    EXPECT_EQ(record["total"], plain["total"]);
    expect_well_formed(json::parse(read("trace.json"))["traceEvents"]);
    std::vector<uint64_t> times;
    for (const json& event : events("issue")) times.push_back(event["ts"]);
    EXPECT_EQ(times.size(), record["total"]["issue_slots"]["issued"]);
    EXPECT_EQ(replay_kanata(read("log")), times);
  }
}

TEST_F(Traces, ShufflesThatWaitForOtherWarpsCompleteToo) {
  heddle(
      "run fork.ptx --block 32 --config minimal --set warp.width=8 --set latency.shuffle=100 "
      "--grid 2 --set sm.max_blocks=1 --chrome-trace trace.json");
  std::map<json, int> began;
  for (const json& event : events("pipe")) {
    if (event["name"] != "shuffle") continue;
    const int since =
        event["ts"].get<int>() - began.emplace(event["id2"], event["ts"]).first->second;
    EXPECT_TRUE(event["ph"] == "b" || (since >= 100 && since < 200)) << event;
  }
  EXPECT_EQ(began.size(), 8);
}

TEST_F(Traces, GtkWaveReadsTheWaveforms) {
  if (!has_program("vcd2fst")) GTEST_SKIP() << "GTKWave's vcd2fst is not installed";
  const auto through_gtkwave = [&] {
    return read_dump(shell("vcd2fst wave.vcd wave.fst >&2 && fst2vcd wave.fst").out);
  };
  EXPECT_EQ(heddle("run chain.ptx --config minimal --set latency.int=10 --vcd wave.vcd -q"), "");
  auto signals = through_gtkwave();
  const std::string slot = "SystemC.gpu.sm0.slot0.";
  EXPECT_EQ(signals[slot + "line"], (Changes{{0, 0}, {5, 8}, {15, 10}, {25, 11}, {26, 13}}));
  EXPECT_EQ(signals[slot + "issue"],
            (Changes{{0, 0}, {5, 1}, {6, 0}, {15, 1}, {16, 0}, {25, 1}, {27, 0}}));
  EXPECT_EQ(signals["SystemC.gpu.sm0.in_int"], (Changes{{0, 0}, {5, 1}, {35, 0}}));

  const json record = run(kCrowd + "--vcd wave.vcd");
  uint64_t issued = 0;
  for (const auto& [name, changes] : through_gtkwave()) {
    if (!name.ends_with(".issued")) continue;
    for (size_t i = 1; i < changes.size(); ++i)
      issued += changes[i - 1].second * (changes[i].first - changes[i - 1].first);
  }
  EXPECT_EQ(issued, record["total"]["issue_slots"]["issued"]);
}

TEST_F(Traces, LimitsChooseLaunchesSmsBlocksAndWarps) {
  heddle("run " + kCrowd + "--chrome-trace trace.json --trace-block 5,38- --trace-warp 1");
  std::set<std::string> warps;
  for (const json& event : events("warp")) warps.insert(event.value("name", ""));
  EXPECT_THAT(warps, ElementsAre("", "block 38, warp 1", "block 39, warp 1", "block 5, warp 1"));

  heddle("run " + kCrowd + "--chrome-trace trace.json --trace-sm 2");
  EXPECT_EQ(shell("grep -o '\"SM [0-9]*\"' trace.json").out, "\"SM 2\"\n");

  write_launches("three.yaml", 3);
  heddle("run three.yaml --config minimal --chrome-trace trace.json --trace-launch 1");
  ASSERT_EQ(events("issue").size(), 4);
  EXPECT_EQ(events("issue")[0]["ts"], 20 + 5);

  EXPECT_EQ(shell("heddle run -q " + kCrowd +
                  "--trace masks --trace-block 7 --trace-warp 0 | "
                  "grep -c shfl")
                .out,
            "1\n");
  EXPECT_THAT(shell("heddle run chain.ptx --konata log --trace-warp 9").err, HasSubstr("is empty"));
}

TEST_F(Traces, AFaultLeavesThemWhole) {
  EXPECT_EQ(shell("heddle run chain.ptx --config minimal --set latency.int=10 --max-cycles 18 "
                  "--chrome-trace trace.json --konata log")
                .status,
            3);
  expect_well_formed(json::parse(read("trace.json"))["traceEvents"]);
  EXPECT_THAT(replay_kanata(read("log")), ElementsAre(5, 15));
}

TEST_F(Traces, AFullDiskIsReportedAndCostsNoOtherOutput) {
  EXPECT_THAT(refusal("run chain.ptx --chrome-trace /dev/full --konata log --json run.json"),
              HasSubstr("cannot write '/dev/full'"));
  EXPECT_EQ(replay_kanata(read("log")).size(),
            json::parse(read("run.json"))["total"]["issue_slots"]["issued"]);
}

TEST_F(Traces, BadOptionsAreRefusedBeforeAnythingRuns) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--konata log --trace-cycles 9-3", "rising ranges"},
      {"--konata log --trace-warp 1,x", "not '1,x'"},
      {"--konata log --trace-sm 80", "the last is 79"},
      {"--trace-sm 0", "nothing to limit"},
      {"--konata log --functional", "shows timing"},
      {"--konata log --html ./log", "cannot both write"},
      {"--konata -", "needs a file"},
      {"--vcd wave", "ends in .vcd"},
      {"--chrome-trace chain.ptx", "would overwrite the input"},
      {"--html missing/page.html", "cannot write"},
  };
  for (const auto& [options, message] : cases) {
    EXPECT_THAT(refusal("run chain.ptx " + options), HasSubstr(message));
  }
  EXPECT_FALSE(has("log"));
}

}  // namespace
}  // namespace heddle::test
