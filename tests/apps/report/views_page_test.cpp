// The views by SM, by slice, by stream and over time, the roofline and the comparison, in a
// browser.
#include "support/text.hpp"
#include "tests/apps/report/page_fixture.hpp"
#include "tests/harness/paths.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;
using testing::StartsWith;

class ViewsPage : public InBrowser {
 protected:
  void check_sms(const json& sms) {
    const auto heights = marks("Operations issued by SM", "height");
    const auto height_of = [&](size_t sm) {
      return heights.at(fmt::format("SM {}, issued: {}", sm, format_count(sms[sm]["issued"])));
    };
    const Rows blocks = saved_rows("Blocks by SM");
    const Rows shares = saved_rows("Stall stack by SM");
    for (size_t sm = 0; sm < sms.size(); ++sm) {
      const double issued = sms[sm]["issued"];
      EXPECT_NEAR(height_of(sm), height_of(0) * issued / sms[0]["issued"].get<double>(), 0.1);
      EXPECT_EQ(last_number(blocks, {std::to_string(sm)}), sms[sm]["blocks"]);
      EXPECT_NEAR(last_number(shares, {std::to_string(sm), "no_warp"}),
                  sms[sm]["stalls"]["no_warp"].get<double>() / (issued + sum(sms[sm]["stalls"])),
                  1e-9);
    }
  }

  void check_slices(const json& slices) {
    const Rows sectors = saved_rows("Sectors by L2 slice");
    const Rows dram = saved_rows("DRAM traffic by L2 slice");
    for (size_t i = 0; i < slices.size(); ++i) {
      const std::string slice = std::to_string(i);
      EXPECT_EQ(
          last_number(sectors, {slice, "read hits"}) + last_number(sectors, {slice, "read misses"}),
          slices[i]["read_sectors"]);
      EXPECT_EQ(last_number(sectors, {slice, "writes"}), slices[i]["written_sectors"]);
      EXPECT_EQ(last_number(dram, {slice, "fetched"}), slices[i]["fetched_sectors"]);
    }
  }

  /// At 1 GHz, so that a byte a cycle is 1 GB/s.
  void check_over_time(const json& timeline) {
    const Rows dram = saved_rows("DRAM bandwidth");
    const Rows l2 = saved_rows("L2 hit rate");
    uint64_t start = 0;
    size_t with_lookups = 0;
    for (size_t i = 0; i < timeline["end"].size(); ++i) {
      const uint64_t end = timeline["end"][i];
      const std::vector interval = {std::to_string(start), std::to_string(end)};
      EXPECT_NEAR(last_number(dram, {interval[0], interval[1], "read"}),
                  32 * timeline["dram"]["read_sectors"][i].get<double>() / (end - start), 1e-6);
      start = end;
      const double lookups = timeline["l2"]["lookups"][i];
      if (lookups == 0) continue;
      ++with_lookups;
      EXPECT_DOUBLE_EQ(last_number(l2, interval),
                       timeline["l2"]["hits"][i].get<double>() / lookups);
    }
    EXPECT_EQ(l2.size(), 1 + with_lookups);
  }

  void check_roofline(const json& total) {
    // Each of the 640 threads has one multiply-add.
    const double seconds =
        1e-9 * (total["cycles"].get<double>() - total["launch_cycles"].get<double>());
    const uint64_t bytes = 32 * (total["dram"]["read_sectors"].get<uint64_t>() +
                                 total["dram"]["written_sectors"].get<uint64_t>());
    const auto point = saved_rows("Roofline against DRAM").at(1);
    EXPECT_THAT(point, ElementsAre("walk", "1280", std::to_string(bytes), testing::_, testing::_,
                                   "floating-point operations"));
    EXPECT_DOUBLE_EQ(std::stod(point[3]), 1280.0 / bytes);
    EXPECT_NEAR(std::stod(point[4]) * seconds, 1280, 1e-6);
    // 4 SMs of 4 schedulers with 16 lanes, at two operations a lane.
    EXPECT_THAT(text("#roofline svg text"), HasSubstr("fp32: 512 GFLOP/s"));
    js("choose('Work', 'Issued warp operations')");
    EXPECT_EQ(saved_rows("Roofline against L2").at(1).at(1), total["issue_slots"]["issued"].dump());
  }
};

TEST_F(ViewsPage, SmsSlicesRatesAndTheRooflineHaveTheRecordsValues) {
  write_walks("walk.yaml", "[{kernel: walk, grid: 5, block: 128, args: [data, 36]}]");
  const json record = run(
      "walk.yaml --set gpu.sm_count=4 --set clock.core_mhz=1000 --set l2.keep_host_writes=false "
      "--html walk.html");
  open("walk.html");
  check_sms(record["sms"]);
  // Five blocks on four SMs.
  EXPECT_THAT(text("#sms > .note"), HasSubstr("issued the most, 1.60 times the mean"));
  check_slices(record["l2_slices"]);
  check_over_time(record["timeline"]);
  check_roofline(record["total"]);
}

TEST_F(ViewsPage, LaunchesAndCopiesLieOnOneTimelineHoweverManyTheyAre) {
  write("two.yaml",
        "ptx: chain.ptx\nlaunches: [{kernel: chain, stream: 1}, {kernel: chain, stream: 1}]");
  json record = run("two.yaml --config minimal");
  const auto copy = [](uint64_t start, uint64_t end) {
    return json{{"kind", "to_device"},
                {"bytes", 2048},
                {"stream", 2},
                {"start_cycle", start},
                {"end_cycle", end}};
  };
  record["copies"] = {copy(10, 90)};
  open_record(record);
  const std::string title = "Launches and copies by stream";
  const std::string bar = "stream 2, copy to the device, 2 KiB: cycles 10 to 90";
  const auto widths = marks(title);
  const auto starts = marks(title, "x");
  const double cycle = widths.at(bar) / 80;
  EXPECT_NEAR(widths.at("stream 1, chain: cycles 0 to 20"), 20 * cycle, 0.1);
  EXPECT_NEAR(starts.at("stream 1, chain: cycles 20 to 40") - starts.at(bar), 10 * cycle, 0.1);

  for (uint64_t i = 1; i < 3000; ++i) record["copies"].push_back(copy(100 * i, 100 * i + 50));
  open_record(record);
  const Rows bars = saved_rows(title);
  EXPECT_LE(bars.size(), 1001);
  uint64_t bytes = 0;
  for (const auto& row : std::span(bars).subspan(1)) bytes += std::stoul(row.at(6));
  EXPECT_EQ(bytes, 3000 * 2048);
}

TEST_F(ViewsPage, LaunchesAreMarkedInTheOrderInWhichTheyRan) {
  write("two.yaml", "ptx: chain.ptx\nlaunches: [{kernel: chain}, {kernel: chain}]");
  json record = run("two.yaml --config minimal");
  record["kernels"][0]["name"] = "early";
  record["kernels"][1]["name"] = "late";
  std::swap(record["kernels"][0], record["kernels"][1]);
  open_record(record);
  EXPECT_EQ(js("all('#time svg text').map(each => each.textContent).find(text => "
               "/^(early|late)$/.test(text))"),
            "early");
}

TEST_F(ViewsPage, TwoRunsAreComparedAsInTheTerminal) {
  heddle("run chain.ptx --config minimal --set latency.int=10 --json a.json");
  heddle("run chain.ptx --config minimal --json b.json");
  heddle("report a.json b.json -o both.html");
  for (const unsigned width : {380, 1280}) open("both.html", width);
  EXPECT_EQ(text("h1"), "Cycles go from 38 to 20: -18 (-47.4%), a speed-up of 1.900.");
  EXPECT_THAT(heddle("diff a.json b.json"), HasSubstr(text("h1")));
  EXPECT_EQ(text("#config td"), "latency.int|10|4");
  // Two waits for an addition, each of a cycle less than its latency.
  EXPECT_THAT(marks("Cycles by cause"), AllOf(Contains(Key("execution_dependency, A: 18")),
                                              Contains(Key("execution_dependency, B: 6"))));
  EXPECT_THAT(text("#changes td"),
              AllOf(StartsWith("execution_dependency|18|6|-12|"), HasSubstr("Total|38|20|-18"),
                    HasSubstr("chain.cu:3 x += 2, x += 3;|20|8|-12")));
  EXPECT_THAT(text("#energy .lead"), StartsWith("Energy goes from"));
  EXPECT_THAT(save("Energy by unit", "SVG"), HasSubstr("calibrated."));
  const json b = json::parse(read("b.json"));
  double watt_cycles = 0;
  for (const Rows rows = saved_rows("Power in B"); const auto& row : std::span(rows).subspan(1))
    watt_cycles += (std::stod(row.at(1)) - std::stod(row.at(0))) * std::stod(row.at(3));
  EXPECT_NEAR(watt_cycles / 20, b["total"]["energy"]["watts"].get<double>(), 1e-6);
  write("out/results.csv", "");
  EXPECT_THAT(refusal("report a.json out -o x.html"), HasSubstr("only two runs"));
}

TEST_F(ViewsPage, TheOpeningSaysWhatRanWhatWasCheckedAndWhichLoadIsAwaited) {
  write("w.yaml", R"(ptx: walk.ptx
buffers: {data: {type: f32, init: [1], expect: [2]}}
launches: [{kernel: walk, block: 1, args: [data, 4]}])");
  heddle("run w.yaml --config minimal --set latency.global=900 --sanitize --html w.html");
  open("w.html");
  EXPECT_EQ(text(".facts dd"), "minimal with latency.global=900|1 buffer as expected.|It ran.");
  EXPECT_THAT(
      text(".lead"),
      HasSubstr(
          "which waits for the load ld.global.f32 %f, [%a] at walk.ptx:17, of the same line."));

  heddle("run fork.ptx --functional --html untimed.html");
  open("untimed.html");
  EXPECT_THAT(text(".facts dd"), HasSubstr("no buffer with expected values.|It did not run."));
  EXPECT_THAT(js("texts('h2')"),
              ElementsAre("Kernels", "Source", "Divergence", "Warp stepper", "Findings", "Config"));
  EXPECT_EQ(js("/cycles|slot/i.test(texts('#kernels, #source, #summary dt, .step-title'))"), false);
}

TEST_F(ViewsPage, AnEstimateIsMarkedWhereverItShows) {
  write_walks("many.yaml", "[{kernel: walk, grid: 2, block: 64, args: [data, 4], repeat: 60}]");
  const json record = run("many.yaml --set gpu.sm_count=2 --sample --html many.html");
  open("many.html");
  EXPECT_THAT(text("#summary dd"), StartsWith("~" + format_count(record["total"]["cycles"])));
  EXPECT_THAT(text(".alert"),
              HasSubstr(fmt::format("between {} and {} cycles",
                                    format_count(record["sampled"]["cycles_low"]),
                                    format_count(record["sampled"]["cycles_high"]))));
  EXPECT_THAT(js("all('section:not(:has(.badge))').map(section => section.id)"),
              ElementsAre("sms", "divergence", "stepper", "slices", "findings", "config"));
  EXPECT_THAT(js("all('.badge ~ * figure, .badge ~ figure').filter(f => !/Estimated "
                 "from/.test(f.textContent)).map(f => f.ariaLabel)"),
              ElementsAre("Estimated area by unit"));
  EXPECT_EQ(js("all('section:has(.badge) table').every(table => table.textContent.includes('~'))"),
            true);
  const std::string covered = "Only the " +
                              format_count(record["measured"]["launches"], "launch", "launches") +
                              " timed whole";
  for (const char* view : {"#sms", "#slices"}) EXPECT_THAT(text(view), HasSubstr(covered));
  EXPECT_THAT(saved_rows("Stall stack by kernel").at(0), Contains("estimated"));
}

TEST_F(ViewsPage, ARecordOfReleaseOneHasTheViewsThatItHasDataFor) {
  heddle("report " + source_directory() + "/tests/releases/1/record.json -o old.html");
  open("old.html");
  EXPECT_THAT(js("all('section').map(section => section.id)"),
              AllOf(testing::IsSupersetOf({"stalls", "time", "source"}),
                    Not(Contains(testing::AnyOf("sms", "slices", "streams", "roofline")))));
}

}  // namespace
}  // namespace heddle::test
