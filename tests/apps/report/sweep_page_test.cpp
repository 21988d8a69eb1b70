// A sweep's page in a real browser.
#include "tests/apps/report/page_fixture.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;

class SweepPage : public InBrowser {};

TEST_F(SweepPage, ASweepShowsCurvesAHeatMapAFrontAndASortableTable) {
  write("chain.yaml", "ptx: chain.ptx\nlaunches: [{kernel: chain, grid: 1, block: 32}]\n");
  write("sweep.yaml",
        "config: minimal\nworkloads: [chain.yaml]\naxes:\n"
        "  latency.int: [10, 4, 24]\n  gpu.launch_cycles: [0, 2]\n");
  heddle("sweep sweep.yaml --out out");
  heddle("report out -o sweep.html");
  for (const unsigned width : {380, 1280}) open("sweep.html", width);
  EXPECT_EQ(text("h1"), "latency.int matters most.");
  js("choose('Figure', 'cycles')");
  const auto cells = marks("cycles by latency.int and gpu.launch_cycles");
  EXPECT_EQ(cells.size(), 6);
  EXPECT_EQ(cells.count("latency.int=24, gpu.launch_cycles=2: 82"), 1);
  js("choose('gpu.launch_cycles', '0')");
  EXPECT_EQ(marks("cycles by latency.int").count("chain.yaml, latency.int=10: 38"), 1);
  for (const char* order : {"20|38|80", "80|38|20"}) {
    click("#rows th:nth-child(5) button");
    EXPECT_EQ(text("#rows td:nth-child(5)"), order);
  }

  write("made/results.csv",
        "workload,size,status,cause,cycles,cost.bits\n<b>,a,ok,,90,1\n<b>,b,ok,,95,2\n"
        "<b>,c,ok,,50,3\n<b>,d,ok,,50,4\n<b>,e,timeout,<i>slow,,0\n<b>,f,ok,,40,5\n");
  heddle("report made -o made.html");
  open("made.html");
  EXPECT_EQ(text("#pareto td"), "a|1|90|c|3|50|f|5|40");
  EXPECT_THAT(text(".alert"), HasSubstr("1 timeout"));
  EXPECT_THAT(text("#rows td"), HasSubstr("<b>|e|timeout||<i>slow"));
}

TEST_F(SweepPage, TenThousandRowsAreNotEachGivenATableRow) {
  std::string table = "workload,x,y,status,cycles\n";
  for (int i = 0; i < 10'000; ++i)
    table += fmt::format("w,{},{},ok,{}\n", i / 100, i % 100, 20'000 - i);
  write("big/results.csv", table);
  heddle("report big -o big.html");
  open("big.html");
  EXPECT_THAT(text(".lead"), HasSubstr("x=99, y=99"));
  EXPECT_LT(js("all('tr').length"), 200);
}

}  // namespace
}  // namespace heddle::test
