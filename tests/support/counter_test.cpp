#include "support/counter.hpp"

#include <gmock/gmock.h>

#include <array>
#include <deque>
#include <memory>
#include <stdexcept>

namespace heddle::test {
namespace {

TEST(CounterSet, CountersMergeByNameInWhateverOrderTheyAreDeclared) {
  CounterSet set;
  std::deque<Counter> counters;
  uint64_t amount = 1;
  for (const char* name : {"a", "b", "c", "a", "b", "a", "c", "c", "b"}) {
    counters.emplace_back(set, name, "events", "") += amount;
    amount *= 10;
  }
  const Statistics merged = set.drain();
  EXPECT_EQ(merged["a"], 101'001U);
  EXPECT_EQ(merged["b"], 100'010'010U);
  EXPECT_EQ(merged["c"], 11'000'100U);
}

TEST(CounterSet, EachDrainStartsFromZero) {
  CounterSet set;
  Counter first(set, "depth", "entries", "", Merge::max);
  Counter second(set, "depth", "entries", "", Merge::max);
  first.raise_to(7);
  second.raise_to(4);
  EXPECT_EQ(set.drain()["depth"], 7U);
  second.raise_to(2);
  EXPECT_EQ(set.drain()["depth"], 2U);
}

TEST(CounterSet, CountsGoToTheAccountThatTheirPartLastBilled) {
  CounterSet set;
  set.set_common_account(kCommonAccount);
  CounterSet& part = set.add_part();
  Counter sum(part, "sum", "", "");
  Counter most(part, "most", "", "", Merge::max);
  Counter elsewhere(set.add_part(), "sum", "", "");
  sum += 1;
  most.raise_to(9);
  part.bill(Account{3});
  part.bill_all([&] { sum += 100; });
  sum += 10;
  most.raise_to(2);
  elsewhere += 1000;
  EXPECT_EQ(sum.value(), 111);
  const auto all = set.drain_by_account();
  EXPECT_EQ(all.at(Account{})["sum"], 1001);
  EXPECT_EQ(all.at(Account{})["most"], 9);
  EXPECT_EQ(all.at(Account{3})["sum"], 10);
  EXPECT_EQ(all.at(Account{3})["most"], 2);
  EXPECT_EQ(all.at(kCommonAccount)["sum"], 100);
  EXPECT_EQ(set.drain()["sum"], 0);
}

TEST(CounterSet, APartCountsAsSoManyCopiesWithItsOwnParts) {
  CounterSet set;
  CounterSet& copied = set.add_part();
  CounterSet& skipped = set.add_part();
  Counter own(copied, "sum", "", "");
  Counter inner(copied.add_part(), "sum", "", "");
  Counter most(copied, "most", "", "", Merge::max);
  Counter unseen(skipped, "sum", "", "");
  own += 1;
  inner += 10;
  most.raise_to(5);
  unseen += 100;
  copied.count_as(3);
  skipped.count_as(0);
  const Statistics merged = set.drain();
  EXPECT_EQ(merged["sum"], 33);
  EXPECT_EQ(merged["most"], 5);
  skipped.count_as(1);
  EXPECT_EQ(set.drain()["sum"], 100);
}

TEST(CounterSet, NeighboursInMemoryKeepTheirOwnNamesAndRules) {
  struct Unit {
    Counter first, second, most;
    Unit(CounterSet& part, const char* second_name, uint64_t amount)
        : first(part, "a", "", ""),
          second(part, second_name, "", ""),
          most(part, "most", "", "", Merge::max) {
      first += amount;
      second += amount + 1;
      most += amount + 2;
    }
  };
  CounterSet set;
  const Unit one(set.add_part(), "b", 10);
  const Unit two(set.add_part(), "c", 100);
  const Unit three(set.add_part(), "b", 1000);
  const Statistics merged = set.drain();
  EXPECT_EQ(merged["a"], 1110);
  EXPECT_EQ(merged["b"], 1012);
  EXPECT_EQ(merged["c"], 101);
  EXPECT_EQ(merged["most"], 1002);
}

TEST(CounterSet, AHistogramMayFirstBeUsedUnderAnyAccount) {
  using ::testing::ElementsAre;
  CounterSet set;
  Counter before(set, "before", "", "");
  Histogram spread(set, "spread", 3, "", "");
  Counter after(set, "after", "", "");
  before += 1;
  set.bill(Account{1});
  spread.add(7, 5);
  set.bill(Account{2});
  spread.add(0);
  after += 2;
  const auto all = set.drain_by_account();
  EXPECT_THAT(all.at(Account{}).bins("spread"), ElementsAre(0, 0, 0));
  EXPECT_THAT(all.at(Account{1}).bins("spread"), ElementsAre(0, 0, 5));
  EXPECT_THAT(all.at(Account{2}).bins("spread"), ElementsAre(1, 0, 0));
  EXPECT_EQ(all.at(Account{})["before"], 1);
  EXPECT_EQ(all.at(Account{2})["after"], 2);

  for (const size_t bin : {0, 1}) {
    spread.add(bin);
    const Statistics merged = set.drain();
    EXPECT_THAT(merged.bins("spread"), ElementsAre(bin == 0, bin == 1, 0));
  }
}

TEST(CounterSet, OneNameHasOneSize) {
  CounterSet set;
  const Histogram first(set, "spread", 3, "events", "");
  const Histogram second(set, "spread", 3, "events", "");
  EXPECT_THROW(Histogram(set, "spread", 4, "events", ""), std::logic_error);
}

}  // namespace
}  // namespace heddle::test
