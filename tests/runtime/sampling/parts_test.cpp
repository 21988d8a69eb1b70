// The arithmetic of sampling, on made-up launches.
#include <gmock/gmock.h>

#include <cmath>

#include "runtime/sampling/dispatch_replay.hpp"
#include "runtime/sampling/drift.hpp"
#include "runtime/sampling/launch_kinds.hpp"
#include "runtime/sampling/stretches.hpp"

namespace heddle {
namespace {

using testing::ElementsAre;

/// Blocks of 1,000 operations, of which `second` are those of a second instruction.
LaunchShape launch_of(uint64_t blocks, uint64_t second = 500) {
  Work work;
  work.blocks = blocks;
  work.operations = 1000 * blocks;
  work.executions = {(1000 - second) * blocks, second * blocks};
  work.longest_path = 250;
  work.paths = 250.0 * static_cast<double>(blocks);
  return {work, 128, 10, 10};
}

Estimate taking(double cycles) { return {cycles, 0, {}, {}}; }

/// How many of so many like launches are measured, if launch n takes cycles(n).
unsigned measurements(unsigned launches, double (*cycles)(unsigned), double leeway = 1) {
  LaunchKinds kinds;
  unsigned count = 0;
  for (unsigned i = 0; i < launches; ++i) {
    if (!kinds.estimate(launch_of(100), leeway))
      kinds.learn(launch_of(100), taking(cycles(count++)), leeway);
  }
  return count;
}

TEST(Legs, HoldWholeWavesAndTheLastStandsAlone) {
  EXPECT_THAT(plan_legs(7, 10), ElementsAre(0));
  EXPECT_THAT(plan_legs(35, 10), ElementsAre(0, 10, 20, 30));
  const std::vector<uint64_t> many = plan_legs(640, 10);
  EXPECT_EQ(many.size(), 33);
  EXPECT_EQ(many[1], 20);
  EXPECT_EQ(many.back(), 630);
}

TEST(Likeness, IsOneAtFivePerCentOfOtherOperations) {
  EXPECT_NEAR(distance(launch_of(100).work, launch_of(300).work), 0, 1e-9);
  EXPECT_NEAR(distance(launch_of(100).work, launch_of(100, 550).work), 1, 1e-9);
}

TEST(Likeness, SeesTheSameOperationsWithOtherTraffic) {
  Work coalesced = launch_of(100).work;
  Work scattered = coalesced;
  coalesced.memory.sectors = 40'000;
  scattered.memory.sectors = 50'000;
  EXPECT_NEAR(distance(coalesced, scattered), 0.2 / 0.08, 1e-9);
}

TEST(Likeness, FindsWorkBetweenTwoOthersButNotBeyondThem) {
  const Work first = launch_of(100, 100).work;
  const Work second = launch_of(30, 500).work;
  const Mixture between = nearest_mixture(launch_of(50, 200).work, first, second);
  EXPECT_NEAR(between.share_of_first, 0.75, 1e-6);
  EXPECT_NEAR(between.distance, 0, 1e-6);
  const Mixture beyond = nearest_mixture(launch_of(50, 600).work, first, second);
  EXPECT_EQ(beyond.share_of_first, 0);
  EXPECT_NEAR(beyond.distance, 2, 1e-6);
}

TEST(Growth, IsProportionalAtFirst) {
  const double twice = std::log(2);
  EXPECT_NEAR(GrowthLaw().factor({twice, twice, twice}), 2, 1e-9);
}

TEST(Growth, FollowsTheSizeThatHasForetoldTime) {
  GrowthLaw law;
  const double twice = std::log(2);
  for (int round = 0; round < 3; ++round) {
    law.learn({twice, twice, 0}, 1);
    law.learn({twice, twice, twice}, 2);
  }
  EXPECT_NEAR(law.factor({twice, twice, 0}), 1, 0.01);
  EXPECT_NEAR(law.factor({0, 0, twice}), 2, 0.02);
}

TEST(Kinds, StandOnlyForLikeLaunches) {
  LaunchKinds kinds;
  EXPECT_FALSE(kinds.estimate(launch_of(100)));
  kinds.learn(launch_of(100), taking(5000));
  EXPECT_NEAR(kinds.estimate(launch_of(100)).value_or(Estimate()).cycles, 5000, 1e-6);
  EXPECT_NEAR(kinds.estimate(launch_of(110)).value_or(Estimate()).cycles, 5500, 1e-6);
  EXPECT_FALSE(kinds.estimate(launch_of(200)));
  EXPECT_FALSE(kinds.estimate(launch_of(100, 900)));
  LaunchShape wider = launch_of(100);
  wider.threads_per_block = 256;
  EXPECT_FALSE(kinds.estimate(wider));
}

TEST(Kinds, AreLessSureOfALaunchThatIsFartherAway) {
  LaunchKinds kinds;
  kinds.learn(launch_of(100), taking(5000));
  EXPECT_GT(kinds.estimate(launch_of(100, 540)).value_or(Estimate()).error,
            kinds.estimate(launch_of(100)).value_or(Estimate()).error);
}

TEST(Kinds, AreMeasuredEverLessOftenWhileTheyHold) {
  // Launches 0, 13, 51, 164 and 502; the next would be 1,515.
  EXPECT_EQ(measurements(1000, [](unsigned) { return 5000.0; }), 5);
}

TEST(Kinds, ThatKeepMissingAreAlwaysMeasured) {
  // Gaps of 12, 6, 3 and 1, and then none.
  EXPECT_EQ(measurements(1000, [](unsigned n) { return n % 2 == 0 ? 5000.0 : 9000.0; }), 1000 - 22);
}

TEST(Kinds, AKernelsFirstLaunchCountsInNoMean) {
  LaunchKinds kinds;
  kinds.learn_first(launch_of(100), taking(5000));
  for (int launch = 0; launch < 12; ++launch) EXPECT_TRUE(kinds.estimate(launch_of(100)));
  EXPECT_FALSE(kinds.estimate(launch_of(100)));
  kinds.learn(launch_of(100), taking(4000));
  // Less the most that one launch makes up for the twelve.
  EXPECT_NEAR(kinds.estimate(launch_of(100)).value_or(Estimate()).cycles, 0.97 * 4000, 1e-6);
}

TEST(Kinds, WithLeewayStandForFartherLaunches) {
  LaunchKinds kinds;
  kinds.learn(launch_of(100), taking(5000));
  // At a distance of 3 the assumed miss is 6%.
  EXPECT_FALSE(kinds.estimate(launch_of(100, 650), 2));
  EXPECT_TRUE(kinds.estimate(launch_of(100, 650), 3));
}

TEST(Kinds, ThatDifferByChanceAreMeasuredTwelveTimesAndThenHoldWithLeeway) {
  const auto noisy = [](unsigned n) { return n % 2 == 0 ? 5000.0 : 5300.0; };
  // Every 13th launch up to 143, and then 181, 294 and 632.
  EXPECT_EQ(measurements(1000, noisy, 3), 15);
  EXPECT_GT(measurements(1000, noisy), 70);
}

TEST(Kinds, OfAMinorKernelAreAveragedLess) {
  LaunchKinds kinds;
  const LaunchShape launch = launch_of(10'000);
  std::vector<unsigned> measured;
  for (unsigned i = 0; i < 200; ++i) {
    if (kinds.estimate(launch, 3)) continue;
    kinds.learn(launch, taking(measured.size() % 2 == 0 ? 5000 : 5100), 3, 0.01);
    measured.push_back(i);
  }
  EXPECT_THAT(measured, ElementsAre(0, 13, 51, 164));
}

TEST(Kinds, MakeUpForWhatTheyChargedAtAnEarlierMean) {
  LaunchKinds kinds;
  const LaunchShape launch = launch_of(10'000);
  const auto total_of = [&](unsigned launches) {
    double cycles = 0;
    while (launches-- > 0) cycles += kinds.estimate(launch).value_or(Estimate()).cycles;
    return cycles;
  };
  kinds.learn(launch, taking(1000));
  EXPECT_NEAR(total_of(12), 12 * 1000, 1e-6);
  kinds.learn(launch, taking(1010));
  EXPECT_NEAR(total_of(11), 23 * 1005 - 12 * 1000, 1e-6);
  EXPECT_NEAR(total_of(1), 1005, 1e-6);
}

TEST(Kinds, FollowWorkThatShrinksSlowlyAtGrowingGaps) {
  LaunchKinds kinds;
  std::vector<uint64_t> measured;
  for (uint64_t i = 0; i < 60; ++i) {
    const LaunchShape launch = launch_of(10'000 - 80 * std::min<uint64_t>(i, 14));
    if (kinds.estimate(launch)) continue;
    kinds.learn(launch, taking(static_cast<double>(launch.work.blocks)));
    measured.push_back(i);
  }
  EXPECT_THAT(measured, ElementsAre(0, 13, 51));
}

TEST(Drift, LeavesBlocksThatDoNotCompeteTogether) {
  const Estimate cost = allow_for_drift(
      taking(1000),
      {.waves_before = 20, .fullness = 0.1, .life_alone = 1000, .life_in_crowd = 1000});
  EXPECT_EQ(cost.cycles, 1000);
  EXPECT_EQ(cost.error, 0);
}

TEST(Drift, GrowsWithEachWaveToTheMeanLossOfALastOne) {
  const auto after = [](uint64_t waves) {
    return allow_for_drift(
               taking(500),
               {.waves_before = waves, .fullness = 0.1, .life_alone = 500, .life_in_crowd = 1000})
        .cycles;
  };
  // A wave that is less than half full loses from 500 cycles to none: 125 in the mean of all waves.
  EXPECT_NEAR(after(40), 100 + 125, 1e-6);
  EXPECT_NEAR(after(1), (500 + 225) / 2.0, 1e-6);
}

TEST(DispatchReplay, SendsEachBlockToTheSmThatFirstHasRoom) {
  // The first SM runs 10, 5 and 20, and the second 30.
  const Replay replay = replay_dispatch(std::array<uint64_t, 4>{10, 30, 5, 20}, {{0.5}}, 2);
  EXPECT_DOUBLE_EQ(replay.cycles, 70);
  EXPECT_DOUBLE_EQ(replay.busy_cycles, 130);
}

TEST(DispatchReplay, GivesEachBlockThePaceOfItsAge) {
  // The first ends after 10 cycles, in which the second does 2. That has 8 left, at 1 a cycle,
  // while the third does 1.6. Alone, the third does its other 8.4 at 2 a cycle.
  const Replay replay = replay_dispatch(std::array<uint64_t, 3>{10, 10, 10}, {{2}, {1, 0.2}}, 1);
  EXPECT_DOUBLE_EQ(replay.cycles, 10 + 8 + 4.2);
  EXPECT_DOUBLE_EQ(replay.block_cycles, 2 * 18 + 4.2);
}

TEST(DispatchReplay, AStarvedBlockWaitsForItsTurn) {
  EXPECT_DOUBLE_EQ(replay_dispatch(std::array<uint64_t, 2>{7, 3}, {{1}, {1, 0}}, 1).cycles, 10);
}

}  // namespace
}  // namespace heddle
