// Narrow warps that share the cycles of the memory pipe, with hand-worked cycles.
#include <gmock/gmock.h>

#include "tests/modules/memory/rig.hpp"

namespace heddle::test {
namespace {

using testing::Each;
using testing::ElementsAre;

using Pattern = std::function<Access(unsigned warp)>;

const Settings kNarrow{"warp.width=4",      "sm.schedulers=8",    "latency.l1=10",
                       "latency.shared=20", "latency.constant=7", "latency.global=100"};
const Settings kFlat = kNarrow + Settings{"memory.model=flat"};

/// Thread t of the SM reads `bytes` at t * stride.
Pattern threads(Space space, Address stride, unsigned bytes = 4, unsigned width = 4) {
  return [=](unsigned warp) {
    return load(space, width, bytes, [=](unsigned lane) { return (warp * width + lane) * stride; });
  };
}

/// Each scheduler issues its warp's access in the same cycle.
std::vector<Cycle> latencies(Rig& rig, const Pattern& pattern) {
  for (unsigned i = 0; i < rig.scheduler_count(); ++i) rig.scheduler(i).play({pattern(i)});
  rig.run();
  std::vector<Cycle> result(rig.scheduler_count());
  for (unsigned i = 0; i < result.size(); ++i) result[i] = rig.scheduler(i).outcomes.back().latency;
  return result;
}

/// Once the caches hold what they read.
std::vector<Cycle> latencies(const Settings& settings, const Pattern& pattern) {
  Rig rig(settings);
  latencies(rig, pattern);
  return latencies(rig, pattern);
}

TEST(Packing, ThirtyTwoLanesTakeOneCycleInEverySpaceAtEveryWidth) {
  for (const unsigned width : {1, 2, 4, 8, 16, 32}) {
    SCOPED_TRACE(width);
    const Settings shape{"warp.width=" + std::to_string(width),
                         "sm.schedulers=" + std::to_string(32 / width)};
    for (const auto& [settings, data_latency] : {std::pair(kNarrow, 10), std::pair(kFlat, 100)}) {
      const Settings machine = settings + shape;
      EXPECT_THAT(latencies(machine, threads(Space::shared, 4, 4, width)), Each(20));
      EXPECT_THAT(latencies(machine, threads(Space::global, 4, 4, width)), Each(data_latency));
      EXPECT_THAT(latencies(machine, threads(Space::local, 0, 4, width)), Each(data_latency));
      EXPECT_THAT(latencies(machine, threads(Space::constant, 0, 4, width)), Each(7));
      EXPECT_THAT(latencies(machine, threads(Space::param, 0, 4, width)), Each(7));
    }
  }
}

TEST(Packing, WithoutItEachAccessTakesACycle) {
  Rig rig(kFlat + Settings{"load_store.pack_warps=false"});
  EXPECT_THAT(latencies(rig, threads(Space::shared, 4)),
              ElementsAre(20, 21, 22, 23, 24, 25, 26, 27));
  EXPECT_EQ(rig.statistics["load_store.busy_cycles"], 8U);
}

TEST(Packing, ACycleHoldsOnlyTheUnitsLanes) {
  Rig rig(kFlat + Settings{"load_store.lanes=12"});
  EXPECT_THAT(latencies(rig, threads(Space::shared, 4)),
              ElementsAre(20, 20, 20, 21, 21, 21, 22, 22));
  EXPECT_EQ(rig.statistics["load_store.busy_cycles"], 3U);
}

TEST(Packing, WideDataTakesASlotForEachWordOfALane) {
  EXPECT_THAT(latencies(kFlat, threads(Space::global, 16, 16)),
              ElementsAre(100, 100, 101, 101, 102, 102, 103, 103));
  EXPECT_THAT(latencies(kFlat, threads(Space::shared, 16, 16)),
              ElementsAre(20, 20, 21, 21, 22, 22, 23, 23));
  // Half as many where neighbours have one address, as in a wide warp.
  EXPECT_THAT(latencies(kFlat, threads(Space::shared, 0, 16)),
              ElementsAre(20, 20, 20, 20, 21, 21, 21, 21));
}

TEST(Packing, WarpsConflictInTheSharedBanksAsTheLanesOfOneWould) {
  // No warp has a conflict of its own, but all use banks 0, 8, 16 and 24.
  Rig rig(kFlat);
  EXPECT_THAT(latencies(rig, threads(Space::shared, 32)),
              ElementsAre(20, 21, 22, 23, 24, 25, 26, 27));
  EXPECT_EQ(rig.statistics["shared_memory.bank_conflicts"], 0U);
  EXPECT_EQ(rig.statistics["shared_memory.bank_waits"], 28U);
  // All 32 lanes in bank 0: a warp's four passes take 20 + 3 * 2, after four for each before it.
  EXPECT_THAT(latencies(kFlat, threads(Space::shared, 128)),
              ElementsAre(26, 30, 34, 38, 42, 46, 50, 54));
}

TEST(Packing, WarpsOnOneWordShareItUnlessTheyAreAtomic) {
  EXPECT_THAT(latencies(kFlat, threads(Space::shared, 0)), Each(20));
  const auto atomic = [](unsigned /*warp*/) {
    return word(0, Space::shared).as(AccessKind::atomic);
  };
  EXPECT_THAT(latencies(kFlat, atomic), ElementsAre(22, 24, 26, 28, 30, 32, 34, 36));
}

TEST(Packing, OnlyAFullBankQueueHoldsUpOtherAccesses) {
  const auto last_after = [](unsigned conflicting) {
    const auto pattern = [=](unsigned warp) {
      return warp < conflicting ? threads(Space::shared, 128)(warp) : word(0);
    };
    return latencies(kFlat, pattern).back();
  };
  // Two warps book bank 0 for the eight cycles that its queue holds, and a third for four more.
  EXPECT_EQ(last_after(2), 100U);
  EXPECT_EQ(last_after(3), 104U);
}

TEST(Packing, WarpsConflictInTheBanksOfL1) {
  // Each warp reads words 0, 8, 16 and 24 of a line of its own.
  EXPECT_THAT(latencies(kNarrow, threads(Space::global, 32)),
              ElementsAre(10, 11, 12, 13, 14, 15, 16, 17));
  EXPECT_THAT(latencies(kNarrow, threads(Space::global, 0)), Each(10));
}

TEST(Packing, ScatteredLanesGainNothingFromIt) {
  // 32 lines in 32 banks. L1 looks up four in a cycle, and the flat memory one.
  EXPECT_THAT(latencies(kNarrow, threads(Space::global, 132)),
              ElementsAre(10, 11, 12, 13, 14, 15, 16, 17));
  EXPECT_THAT(latencies(kFlat, threads(Space::global, 132)),
              ElementsAre(103, 107, 111, 115, 119, 123, 127, 131));
  for (const Settings& settings : {kNarrow, kFlat}) {
    EXPECT_THAT(latencies(settings, threads(Space::constant, 4)),
                ElementsAre(10, 14, 18, 22, 26, 30, 34, 38));
  }
}

}  // namespace
}  // namespace heddle::test
