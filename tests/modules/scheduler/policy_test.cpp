#include <gmock/gmock.h>

#include <heddle/scheduler.hpp>
#include <numeric>
#include <random>

#include "modules/scheduler/seniority.hpp"
#include "support/policy_host.hpp"
#include "support/statistics.hpp"
#include "tests/harness/settings.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

/// One SM of one scheduler, whose warps all stand at a load unless it is told otherwise.
struct PolicyBench final : ReadyWarps::Details {
  static constexpr unsigned kDeclined = ~0U;

  PolicyBench(const Settings& settings, std::vector<uint64_t> order)
      : config(make_config(settings)), arrivals(std::move(order)) {
    for (unsigned warp = 0; warp < arrivals.size(); ++warp)
      host.publish(event::WarpStart{who(warp), 0});
  }

  Requester who(unsigned slot) const override { return {.warp = slot}; }
  NextOperation operation(unsigned /*slot*/) const override { return {.reads_l1 = loads}; }

  unsigned pick(const std::vector<unsigned>& slots, Cycle now = 0) const {
    SlotSet set(arrivals.size());
    for (const unsigned slot : slots) set.insert(slot);
    const ReadyWarps ready(set, arrivals, *this, now);
    const size_t index = policy->pick(ready);
    return index == WarpScheduler::kDecline ? kDeclined : set.at(index);
  }

  const Config config;
  const std::vector<uint64_t> arrivals;
  PolicyHost host{config};
  std::unique_ptr<WarpScheduler> policy =
      host.build<WarpScheduler>(config.text("scheduler.policy"));
  bool loads = true;
};

/// What the policy picks from each of a series of ready sets. The warps arrived as 2, 0, 3, 1,
/// 4, 5.
std::vector<unsigned> picks(const std::string& name,
                            const std::vector<std::vector<unsigned>>& series) {
  const PolicyBench bench({"scheduler.policy=" + name, "scheduler.group_size=2"},
                          {1, 3, 0, 2, 4, 5});
  std::vector<unsigned> picked;
  picked.reserve(series.size());
  for (const std::vector<unsigned>& slots : series) picked.push_back(bench.pick(slots));
  return picked;
}

const std::vector<unsigned> kAll = {0, 1, 2, 3};

TEST(Seniority, TheOldestIsTheFirstReadyStreamOfTheEarliestWarp) {
  const PolicyBench details({}, {});
  std::mt19937 random(1);
  for (const auto& [slots, per_warp] : {std::pair{16U, 1U}, {64U, 1U}, {64U, 2U}, {96U, 2U}}) {
    Seniority seniority(slots);
    std::vector<unsigned> by_age;
    for (unsigned step = 0; step < 300; ++step) {
      const unsigned first = random() % (slots / per_warp) * per_warp;
      seniority.add(first, per_warp);
      for (unsigned slot = first; slot < first + per_warp; ++slot) {
        std::erase(by_age, slot);
        by_age.push_back(slot);
      }
      SlotSet ready(slots);
      ready.insert(first);
      for (unsigned i = 0; i < 3; ++i) ready.insert(by_age[random() % by_age.size()]);
      const ReadyWarps warps(ready, seniority.arrivals(), details, 0, seniority.elders());
      ASSERT_EQ(ready.at(warps.oldest()),
                *std::ranges::find_if(by_age, [&](unsigned slot) { return ready.has(slot); }));
    }
  }
}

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
    const PolicyBench bench({"scheduler.policy=" + choice.name}, arrival_order);
    const PolicyBench twin({"scheduler.policy=" + choice.name}, arrival_order);
    std::mt19937 random(3);
    for (int round = 0; round < 500; ++round) {
      std::vector<unsigned> ready(1 + random() % 5);
      for (unsigned& slot : ready) slot = random() % kSlots;
      const unsigned slot = bench.pick(ready);
      ASSERT_THAT(ready, testing::Contains(slot)) << choice.name;
      ASSERT_EQ(twin.pick(ready), slot) << choice.name;
    }
  }
}

/// Four warps, so the cutoff is 400. They have issued eight operations.
struct Ccws {
  explicit Ccws(const Settings& settings = {})
      : bench(Settings{"scheduler.policy=ccws"} + settings, {0, 1, 2, 3}) {
    for (int i = 0; i < 8; ++i) bench.pick({0});
  }

  void evict(unsigned owner, Address line) const {
    const CacheAccess access{.who = {.warp = owner}, .address = line};
    bench.host.publish(event::Eviction{access, access, false});
  }
  void miss(unsigned warp, Address line) const {
    const CacheAccess access{.who = {.warp = warp}, .cycle = 1000, .address = line};
    bench.host.publish(event::Miss{access, 1, 0, false});
  }
  /// The first cycle from 1000 on in which the warp may issue.
  Cycle freed_at(unsigned warp) const {
    Cycle cycle = 1000;
    while (bench.pick({warp}, cycle) != warp) ++cycle;
    return cycle;
  }

  PolicyBench bench;
};

TEST(Ccws, IsGreedyThenOldestWhileNoLocalityIsLost) {
  EXPECT_THAT(picks("ccws", {kAll, {0, 1, 3}, kAll, {1, 3}}), ElementsAre(2, 0, 0, 3));
}

TEST(Ccws, ALossPushesTheOthersOverTheCutoffUntilItsScoreSinks) {
  Ccws sm;
  sm.evict(2, 128);
  sm.miss(2, 128);  // Its score is 1 loss / 8 operations * 8 * 400.
  EXPECT_EQ(sm.bench.pick(kAll, 1000), 2);
  EXPECT_EQ(sm.freed_at(0), 1001);
  EXPECT_EQ(sm.freed_at(1), 1101);
  EXPECT_EQ(sm.freed_at(3), 1201);
  Statistics counters;
  sm.bench.host.drain(counters);
  EXPECT_EQ(counters["policy.ccws.lost_locality"], 1);
  EXPECT_EQ(counters["policy.ccws.declined"], 1 + 101 + 201);
}

TEST(Ccws, HoldsBackOnlyLoads) {
  Ccws sm;
  sm.evict(2, 128);
  sm.miss(2, 128);
  sm.bench.loads = false;
  EXPECT_EQ(sm.freed_at(3), 1000);
}

TEST(Ccws, OnlyAWarpsOwnRecentVictimsCount) {
  const Ccws sm({"ccws.victim_tags=1"});
  sm.evict(2, 128);
  sm.miss(1, 128);
  sm.evict(2, 256);
  sm.miss(2, 128);
  EXPECT_EQ(sm.freed_at(3), 1000);
}

TEST(Ccws, TheScoreScalesWithItsParameters) {
  // The last warp waits until the score is below two of the base.
  for (const auto& [setting, wait] : {std::pair("ccws.throttle=16", 800 - 200 + 1),
                                      std::pair("ccws.base_score=10", 40 - 20 + 1)}) {
    const Ccws sm({setting});
    sm.evict(2, 128);
    sm.miss(2, 128);
    EXPECT_EQ(sm.freed_at(3), 1000 + wait) << setting;
  }
}

}  // namespace
}  // namespace heddle::test
