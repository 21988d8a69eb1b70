// Energy and area as a user meets them. chain.ptx takes 20 cycles on minimal, and its three
// additions have 96 lanes.
#include <fmt/format.h>

#include "tests/apps/report/views_fixture.hpp"
#include "tests/apps/sweep/sweep_fixture.hpp"
#include "tests/harness/paths.hpp"

namespace heddle::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kCaveat = "not calibrated for this GPU";

class EnergyOutputs : public Views {
 protected:
  /// On plain.yaml a cycle is a nanosecond, and only the board and integer lanes take energy: chain
  /// takes 20 ns at 10 W and 96 times 1 nJ.
  EnergyOutputs() {
    shell(R"(heddle config minimal | sed -E '/^energy:/,/^$/s/^(  \w+): [0-9.]+$/\1: 0/
             s/^(  quiet_\w+): 0/\1: 1/' >free.yaml)");
    write("plain.yaml",
          "extends: free.yaml\nclock.core_mhz: 1000\nvoltage.top_mhz: 1000\n"
          "energy: {constant: 10, int_lane: 1000}\n");
    write_launches("twice.yaml", 2);
  }
};

double sum_of(const json& parts) {
  double sum = 0;
  for (const json& part : parts) sum += part.get<double>();
  return sum;
}

TEST_F(EnergyOutputs, TheRecordHasTheEnergyOfTheRunAndOfEachLaunch) {
  const json record = run("twice.yaml --config plain.yaml --csv run.csv");
  const json& total = record["total"]["energy"];
  EXPECT_NEAR(total["joules"], 2 * 296e-9, 1e-18);
  EXPECT_NEAR(total["watts"], 14.8, 1e-9);
  EXPECT_NEAR(total["delay_product"], 592e-9 * 40e-9, 1e-25);
  EXPECT_NEAR(total["by_unit"]["int"], 192e-9, 1e-18);
  EXPECT_NEAR(total["by_kind"]["constant"], 400e-9, 1e-18);
  EXPECT_NEAR(record["kernels"][1]["energy"]["by_unit"]["board"], 200e-9, 1e-18);
  EXPECT_NEAR(sum_of(record["timeline"]["joules"]["sm"]), 192e-9, 1e-18);
  EXPECT_THAT(rows_of(read("run.csv"), {"launch", "energy.calibrated"}),
              ElementsAre("0 false", "1 false", "total false"));
  EXPECT_NEAR(std::stod(rows_of(read("run.csv"), {"energy.joules"})[1]), 296e-9, 1e-18);
}

TEST_F(EnergyOutputs, ThePartsOfAWholeWorkloadAddUp) {
  const json record = run("scan --set gpu.sm_count=8");
  const json& total = record["total"]["energy"];
  const double joules = total["joules"];
  double launches = 0;
  for (const json& launch : record["kernels"]) launches += sum_of(launch["energy"]["by_unit"]);
  double intervals = 0;
  for (const json& kind : record["timeline"]["joules"]) intervals += sum_of(kind);
  for (const double sum : {sum_of(total["by_unit"]), sum_of(total["by_kind"]), launches, intervals})
    EXPECT_NEAR(sum, joules, 1e-9 * joules);
  EXPECT_NEAR(sum_of(record["area"]["by_unit"]), record["area"]["estimate"], 1e-9);
}

TEST_F(EnergyOutputs, AFunctionalRunShowsNone) {
  EXPECT_THAT(heddle("run chain.ptx --functional --json f.json"), Not(HasSubstr("Energy")));
  EXPECT_FALSE(json::parse(read("f.json"))["total"].contains("energy"));
  EXPECT_THAT(refusal("energy f.json"), HasSubstr("f.json: this run has no timed launch"));
}

TEST_F(EnergyOutputs, TheSummaryShowsItByUnitByKernelAndOverTime) {
  write("two.yaml", "ptx: chain.ptx\nlaunches: [{block: 32}, {block: 16}]\n");
  EXPECT_THAT(heddle("run two.yaml --config plain.yaml --set energy.calibrated=true"),
              AllOf(HasSubstr("544 nJ at 13.6 W ██████▇▇▇▇▇▇ board 74%, int 26%\n"),
                    ContainsRegex("chain +1 +32 .* 296 nJ\n +chain +1 +16 .* 248 nJ\n"),
                    Not(HasSubstr(kCaveat))));
}

TEST_F(EnergyOutputs, ADiffSplitsTheChange) {
  write("both.yaml", "ptx: [chain.ptx, fork.ptx]\nlaunches: [{kernel: chain}, {kernel: fork}]\n");
  heddle("run chain.ptx --config plain.yaml --json a.json");
  heddle("run chain.ptx --config plain.yaml --set latency.int=24 --json b.json");
  heddle("run both.yaml --config plain.yaml --json c.json");
  EXPECT_THAT(heddle("diff a.json b.json"),
              AllOf(HasSubstr("Energy goes from 296 nJ to 896 nJ (+202.7%), and the estimated area "
                              "changes by +0.0%"),
                    ContainsRegex("board +200 nJ +800 nJ +\\+600 nJ\n +int +96.0 nJ +96.0 nJ +0 J"),
                    ContainsRegex("B +11.2 W +█"), HasSubstr(kCaveat)));
  EXPECT_THAT(heddle("diff a.json c.json"),
              ContainsRegex("Energy by kernel.*\n +fork +0 J .*\n +chain +296 nJ +296 nJ"));
}

TEST_F(EnergyOutputs, ARecordIsPricedAnewButNotForAnotherDesign) {
  heddle("run chain.ptx --config plain.yaml --json a.json");
  EXPECT_THAT(heddle("energy a.json"),
              AllOf(ContainsRegex("int +energy.int_lane +96 +96.0 nJ +32.4%"), HasSubstr(kCaveat)));
  EXPECT_THAT(heddle("energy a.json --set energy.constant=20"), HasSubstr("496 nJ in 20.0 ns"));
  write("dear.yaml", "extends: plain.yaml\nenergy.int_lane: 2000\nwarp.width: 8\n");
  EXPECT_THAT(heddle("energy a.json --config dear.yaml"), HasSubstr("392 nJ in 20.0 ns"));
  EXPECT_THAT(refusal("energy a.json --set l1.size=64KiB"), HasSubstr("l1.size could change"));
  EXPECT_THAT(refusal("energy " + source_directory() + "/tests/releases/1/record.json"),
              HasSubstr("from before Heddle counted energy"));
}

TEST_F(EnergyOutputs, OnlyAPresetThatWasFittedGoesWithoutACaveat) {
  for (const char* preset : {"gv100", "t4", "a100", "a40", "l40", "h100", "minimal"})
    EXPECT_THAT(heddle(fmt::format("run chain.ptx --config {}", preset)), HasSubstr(kCaveat));
  EXPECT_THAT(heddle("run chain.ptx --config v100"), Not(HasSubstr(kCaveat)));
}

TEST_F(EnergyOutputs, APlugInsEventsAndStorageCount) {
  const std::string plugin = fmt::format(" --plugin {}/tests/probes.so", build_directory());
  const json plain = run("chain.ptx --config plain.yaml");
  const json record = run("chain.ptx --config plain.yaml --set scheduler.policy=prober" + plugin);
  // Four picks. 2^20 bits are 2^20 + 76 * 2^10 cells.
  EXPECT_NEAR(record["total"]["energy"]["by_unit"]["policy"], 4 * 2 * 5e-12, 1e-21);
  EXPECT_NEAR(record["area"]["by_unit"]["policy"], 1'126'400 * 1.7e-7, 1e-4);
  EXPECT_LT(plain["area"]["by_unit"]["policy"], 1e-3);
  EXPECT_THAT(heddle("energy run.json --set prober.probe_energy=1000" + plugin),
              ContainsRegex("policy +prober.probe_energy +8 +8.00 nJ"));
  EXPECT_THAT(refusal("energy run.json"), HasSubstr("--plugin"));
}

TEST_F(EnergyOutputs, AreaIsRelativeToThePreset) {
  // With flat memory there is nothing but SMs.
  EXPECT_THAT(
      heddle("area --config minimal --set gpu.sm_count=3"),
      AllOf(HasSubstr("Estimated area"), ContainsRegex("Total +1.0000 +3.0000 +\\+2.0000")));
}

class EnergySweeps : public EnergyOutputs {
 protected:
  EnergySweeps() {
    write("s.yaml", R"(config: plain.yaml
workloads: [twice.yaml]
variants:
  base: {}
  frugal: {latency.int: 8, energy.constant: 4}
  big: {latency.int: 2, energy.constant: 20, gpu.sm_count: 2})");
  }

  // A launch:  cycles  nJ   their product
  //   base       20    296      5,920
  //   frugal     32    224      7,168
  //   big        14    376      5,264
  std::string sweep(const std::string& options) const {
    return heddle("sweep s.yaml --out out " + options);
  }
};

TEST_F(EnergySweeps, TheTableHasEnergyPowerAndArea) {
  EXPECT_THAT(sweep(""),
              AllOf(ContainsRegex("big +752 nJ +21.1 fJ s +2.0000\n"), HasSubstr(kCaveat)));
  const auto numbers = [&](const char* column) {
    std::vector<float> all;
    for (const std::string& cell : rows_of(read("out/results.csv"), {column}))
      all.push_back(std::stof(cell));
    return all;
  };
  using testing::FloatEq;
  EXPECT_THAT(numbers("energy.joules"),
              ElementsAre(FloatEq(592e-9), FloatEq(448e-9), FloatEq(752e-9)));
  EXPECT_THAT(numbers("energy.watts"), ElementsAre(FloatEq(14.8), FloatEq(7), FloatEq(376 / 14.0)));
  EXPECT_THAT(numbers("cost.area"), ElementsAre(1, 1, FloatEq(2)));
}

TEST_F(EnergySweeps, PointsRankByEachMeasure) {
  EXPECT_THAT(sweep("--rank energy"),
              ContainsRegex("by gain in energy over.*geomean\n +frugal +1.321 +1.321\n +base .*\n "
                            "+big +0.787"));
  EXPECT_THAT(sweep("--rank edp"), ContainsRegex("geomean\n +big +1.125 +1.125\n +base "));
  EXPECT_THAT(sweep("--rank area"), ContainsRegex("\n +big +0.500 +0.500\n\n"));
}

TEST_F(EnergySweeps, FrontsAreDrawnAgainstEachCost) {
  const auto front = [&](const std::string& options) {
    return shell("heddle sweep s.yaml --out out " + options +
                 " | sed -n '/^Pareto/,/^$/p' | awk 'NR > 2 { printf \"%s \", $1 }'")
        .out;
  };
  EXPECT_EQ(front("--cost energy"), "frugal base big  ");
  EXPECT_EQ(front("--cost edp"), "big  ");
  EXPECT_EQ(front("--cost area"), "base big  ");
  EXPECT_EQ(front("--rank energy --cost area"), "frugal  ");
  EXPECT_THAT(shell("heddle sweep s.yaml --out out --rank energy --cost energy").err,
              testing::HasSubstr("the front has another cost"));
  EXPECT_EQ(front("--rank energy"), "big base frugal  ");
}

}  // namespace
}  // namespace heddle::test
