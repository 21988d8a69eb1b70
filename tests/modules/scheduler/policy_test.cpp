#include "modules/scheduler/policy.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "tests/harness/settings.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

/// What the policy picks from each of a series of ready sets. The warps arrived as 2, 0, 3, 1,
/// 4, 5.
std::vector<unsigned> picks(const std::string& name,
                            const std::vector<std::vector<unsigned>>& series) {
  const std::vector<uint64_t> arrival_order = {1, 3, 0, 2, 4, 5};
  const auto policy =
      Registry<WarpScheduler>::create(name, make_config({"scheduler.group_size=2"}));
  std::vector<unsigned> picked;
  for (const std::vector<unsigned>& slots : series) {
    SlotSet ready(6);
    for (const unsigned slot : slots) ready.insert(slot);
    picked.push_back(policy->pick({ready, arrival_order}));
  }
  return picked;
}

const std::vector<unsigned> kAll = {0, 1, 2, 3};

TEST(SchedulerPolicy, RoundRobinSkipsWarpsThatAreNotReady) {
  EXPECT_THAT(picks("lrr", {kAll, kAll, {0, 3}, kAll}), ElementsAre(0, 1, 3, 0));
}

TEST(SchedulerPolicy, GreedyStaysEvenWhenAnOlderWarpReturns) {
  EXPECT_THAT(picks("gto", {kAll, {0, 1, 3}, kAll, {1, 3}}), ElementsAre(2, 0, 0, 3));
  EXPECT_THAT(picks("gty", {kAll, {0, 2, 3}, kAll, {0, 2}}), ElementsAre(1, 3, 3, 0));
}

TEST(SchedulerPolicy, OldestFirstGoesBack) {
  EXPECT_THAT(picks("oldest", {kAll, {0, 1, 3}, kAll}), ElementsAre(2, 0, 2));
}

TEST(SchedulerPolicy, TwoLevelLeavesAGroupOnlyWhenNoneOfItIsReady) {
  EXPECT_THAT(picks("two_level", {kAll, kAll, kAll, {2, 3, 4}, kAll, kAll, {0, 5}, {1}}),
              ElementsAre(0, 1, 0, 2, 3, 2, 5, 1));
}

TEST(SchedulerPolicy, EveryOnePicksAReadyWarpAndRepeats) {
  constexpr unsigned kSlots = 200;  // More than one word of them.
  std::vector<uint64_t> arrival_order(kSlots);
  std::iota(arrival_order.rbegin(), arrival_order.rend(), 0);
  for (const Choice& choice : Registry<WarpScheduler>::choices()) {
    const auto policy = Registry<WarpScheduler>::create(choice.name, {});
    const auto twin = Registry<WarpScheduler>::create(choice.name, {});
    std::mt19937 random(3);
    for (int round = 0; round < 500; ++round) {
      SlotSet ready(kSlots);
      for (unsigned n = 1 + random() % 5; n > 0; --n) ready.insert(random() % kSlots);
      const unsigned slot = policy->pick({ready, arrival_order});
      ASSERT_TRUE(slot < kSlots && ready.has(slot)) << choice.name;
      ASSERT_EQ(twin->pick({ready, arrival_order}), slot) << choice.name;
    }
  }
}

}  // namespace
}  // namespace heddle::test
