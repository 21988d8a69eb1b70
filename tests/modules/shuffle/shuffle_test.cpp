#include <gmock/gmock.h>

#include <functional>
#include <random>

#include "modules/shuffle/shuffle_unit.hpp"
#include "tests/harness/bench.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

/// A lane's source, or a negative number if it reads nothing.
using Rule = std::function<int(int)>;

Footprint pattern(unsigned width, const Rule& source_of) {
  Footprint footprint{};
  for (unsigned lane = 0; lane < width; ++lane) {
    const int source = source_of(static_cast<int>(lane));
    if (source < 0) continue;
    footprint.shuffled |= LaneMask::only(lane);
    footprint.source_lanes[lane] = source;
  }
  return footprint;
}

Rule up(int offset) {
  return [=](int lane) { return lane - offset; };
}
Rule bfly(int mask) {
  return [=](int lane) { return lane ^ mask; };
}
Rule broadcast(int source) {
  return [=](int /*lane*/) { return source; };
}

struct Network {
  Network(const std::string& name, unsigned warp_width, unsigned lanes)
      : width(warp_width),
        topology(Registry<ShuffleTopology>::create(
            name, make_config({"warp.width=" + std::to_string(width),
                               "warp.logical_width=" + std::to_string(width),
                               "shuffle.lanes=" + std::to_string(lanes)}))) {}

  unsigned passes(const Rule& rule) const {
    const Footprint footprint = pattern(width, rule);
    return topology->passes({footprint.shuffled, footprint.source_lanes});
  }

  unsigned width;
  std::unique_ptr<ShuffleTopology> topology;
};

TEST(Topology, ACrossbarCostsTheSameForEveryPattern) {
  const Network network("crossbar", 32, 8);
  EXPECT_EQ(network.passes(up(1)), 4);
  EXPECT_EQ(network.passes(broadcast(3)), 4);
  EXPECT_EQ(network.topology->crosspoints(), 32 * 8);
}

TEST(Topology, ANarrowCrossbarTakesAPassForEachPairOfGroups) {
  const Network network("narrow_crossbar", 32, 8);
  EXPECT_EQ(network.passes(bfly(1)), 4);    // Each group reads itself.
  EXPECT_EQ(network.passes(up(1)), 4 + 3);  // Three also read the group below.
  EXPECT_EQ(network.passes(up(16)), 2);
  EXPECT_EQ(network.passes([](int lane) { return lane % 4 * 8 + lane / 4; }), 16);  // A transpose.
  EXPECT_EQ(network.topology->crosspoints(), 64);
}

TEST(Topology, AButterflyPassesShiftsExchangesAndBroadcastsAtOnce) {
  const Network network("butterfly", 32, 32);
  for (int n = 0; n < 32; ++n) {
    EXPECT_EQ(network.passes(up(n)), 1);
    EXPECT_EQ(network.passes(bfly(n)), 1);
    EXPECT_EQ(network.passes(broadcast(n)), 1);
  }
  EXPECT_EQ(network.topology->crosspoints(), 5 * 16 * 4);
}

TEST(Topology, AButterflyConflictsOnStridesAndBitReversal) {
  // Lanes 0 to 3 read 0, 2, 4 and 6. Readers 0 and 1, 2 and 3, 0 and 2, and 1 and 3 each want one
  // wire, so they go as {0, 3} and {1, 2}.
  EXPECT_EQ(Network("butterfly", 8, 8).passes([](int lane) { return lane < 4 ? 2 * lane : -1; }),
            2);
  // Half way through, each run of four readers has all its words on one wire.
  const Rule reversal = [](int n) { return (n & 1) << 3 | (n & 2) << 1 | (n & 4) >> 1 | n >> 3; };
  EXPECT_EQ(Network("butterfly", 16, 16).passes(reversal), 4);
  EXPECT_EQ(Network("butterfly", 16, 8).passes(reversal), 8);
}

TEST(Topology, ARingTakesAPassForEachHopTheShortWayRound) {
  const Network network("ring", 32, 32);
  EXPECT_EQ(network.passes(up(5)), 5);
  EXPECT_EQ(network.passes(up(30)), 2);
  EXPECT_EQ(network.passes(bfly(4)), 4);
  EXPECT_EQ(network.passes(broadcast(7)), 16);
}

TEST(Topology, SharedMemoryStoresThenLoadsWithBankConflicts) {
  EXPECT_EQ(Network("shared_memory", 32, 32).passes(bfly(9)), 1 + 1);
  const Network eight_banks("shared_memory", 32, 8);
  EXPECT_EQ(eight_banks.passes(broadcast(0)), 4 + 1);
  EXPECT_EQ(eight_banks.passes(up(16)), 4 + 2);
  EXPECT_EQ(eight_banks.passes(bfly(1)), 4 + 4);
}

TEST(Topology, EveryOneKeepsTheContract) {
  std::mt19937 random(1);
  for (const Choice& choice : Registry<ShuffleTopology>::choices()) {
    for (unsigned width = 1; width <= kMaxLanes; width *= 2) {
      const unsigned lanes = std::max(1U, width / 4);
      const Network network(choice.name, width, lanes);
      EXPECT_GE(network.passes(broadcast(-1)), 1) << choice.name;
      // No network may deliver a permutation faster than its lanes allow.
      const int flip = static_cast<int>(random() % width);
      EXPECT_GE(network.passes(bfly(flip)), width / lanes) << choice.name;
    }
  }
}

struct ShuffleBench : Bench {
  using Bench::Bench;

  ShuffleUnit& unit = add<ShuffleUnit>();
  Source<InFlight>& first = drive(unit.requests, {.latency = 0, .capacity = 1});
  Source<InFlight>& second = drive(unit.requests, {.latency = 0, .capacity = 1});
  Sink<InFlight>& to_first = watch(unit.results);
  Sink<InFlight>& to_second = watch(unit.results);
};

TEST(ShuffleUnit, SchedulersTakeTurnsAndEachPassAddsACycle) {
  ShuffleBench bench({"shuffle.lanes=8", "latency.shuffle=20"});
  const Footprint footprint = pattern(32, up(1));
  for (int i = 0; i < 2; ++i) {
    bench.first.send(0, {.footprint = &footprint});
    bench.second.send(0, {.footprint = &footprint});
  }
  const Statistics counters = bench.run(100);
  // They start in cycles 0, 4, 8 and 12, and reach write-back 20 + 3 - 1 cycles later.
  EXPECT_THAT(bench.to_first.cycles, ElementsAre(22, 30));
  EXPECT_THAT(bench.to_second.cycles, ElementsAre(26, 34));
  EXPECT_EQ(counters["shuffle.passes"], 16);
  EXPECT_EQ(counters["shuffle.conflicts"], 0);
  EXPECT_EQ(counters["shuffle.unit_cycles"], 100);
}

TEST(ShuffleUnit, CountsConflictsAndTheTrafficBetweenLanes) {
  ShuffleBench bench({"shuffle.topology=ring", "warp.width=4", "warp.logical_width=4"});
  const Footprint footprint = pattern(4, up(2));
  bench.first.send(0, {.footprint = &footprint});
  const Statistics counters = bench.run();
  EXPECT_EQ(counters["shuffle.conflicts"], 1);
  EXPECT_EQ(counters["shuffle.crosspoints"], 12);
  EXPECT_THAT(counters.bins("shuffle.traffic"),
              ElementsAre(0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0));
}

TEST(ShuffleUnit, ThroughSharedMemoryAWordPaysTheLatencyTwice) {
  ShuffleBench bench({"shuffle.topology=shared_memory", "latency.shuffle=20"});
  const Footprint footprint = pattern(32, up(1));
  bench.first.send(0, {.footprint = &footprint});
  bench.run();
  EXPECT_THAT(bench.to_first.cycles, ElementsAre(2 * 20 + 1 - 1));
}

}  // namespace
}  // namespace heddle::test
