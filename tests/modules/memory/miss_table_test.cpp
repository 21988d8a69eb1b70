#include "modules/memory/cache/miss_table.hpp"

#include <gmock/gmock.h>

#include <map>
#include <random>

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using Table = MissTable<int>;

void miss(Table& table, Line line, Sectors needs, int waiter) {
  table.wait(table.expect(table.find(line), line, needs), needs, waiter);
}

std::vector<int> fill(Table& table, Line line, Sectors sectors) {
  std::vector<int> released;
  table.fill(line, sectors, [&](int waiter) { released.push_back(waiter); });
  return released;
}

TEST(MissTable, WaitersKeepTheirOrderAfterTheOldestHasLeft) {
  Table table(1);
  miss(table, 7, 0b001, 1);
  miss(table, 7, 0b110, 2);
  EXPECT_THAT(fill(table, 7, 0b001), ElementsAre(1));
  miss(table, 7, 0b100, 3);
  EXPECT_THAT(fill(table, 7, 0b010), IsEmpty());
  EXPECT_EQ(table.find(7)->waiters(), 2U);
  EXPECT_TRUE(table.full());
  EXPECT_THAT(fill(table, 7, 0b100), ElementsAre(2, 3));
  EXPECT_EQ(table.find(7), nullptr);
  EXPECT_FALSE(table.full());
}

/// One line's misses, kept in the obvious way.
struct PlainEntry {
  Sectors pending = 0;
  std::map<int, Sectors> needs;

  std::vector<int> fill(Sectors sectors) {
    std::vector<int> released;
    pending &= ~sectors;
    for (auto& [waiter, needed] : needs) {
      needed &= ~sectors;
      if (needed == 0) released.push_back(waiter);
    }
    for (const int waiter : released) needs.erase(waiter);
    return released;
  }
};

TEST(MissTable, AgreesWithPlainMapsOnRandomTraffic) {
  constexpr unsigned kLines = 32;
  Table table(kLines);
  std::map<Line, PlainEntry> expected;
  std::mt19937 random(1);
  for (int step = 0; step < 5000; ++step) {
    const Line line = std::mt19937(random() % kLines)();
    const Sectors sectors = 1 + random() % kWholeLine;
    PlainEntry& plain = expected[line];
    if (const Sectors arrived = sectors & plain.pending; arrived != 0 && random() % 3 != 0) {
      ASSERT_EQ(fill(table, line, arrived), plain.fill(arrived));
    } else {
      miss(table, line, sectors, step);
      plain.pending |= sectors;
      plain.needs[step] = sectors;
    }
    const Table::Entry* entry = table.find(line);
    ASSERT_EQ(entry != nullptr ? entry->pending() : 0, plain.pending);
    ASSERT_EQ(entry != nullptr ? entry->waiters() : 0, plain.needs.size());
  }
}

}  // namespace
}  // namespace heddle::test
