#include "arch/execution/trail.hpp"

#include <gmock/gmock.h>

namespace heddle {
namespace {

using testing::ElementsAre;

/// For a cache of 16 lines.
class TrailOfLines : public testing::Test {
 protected:
  void touch(Line line, Sectors sectors = 1) {
    trail.add(std::array{CachedLine{sectors, 0, CachedLine::kHome, line}});
  }
  std::vector<Line> played(uint64_t from = 0, size_t leg = 0) const {
    std::vector<Line> lines;
    trail.play(from, leg, [&](CachedLine entry) { lines.push_back(entry.line); });
    return lines;
  }

  Trail trail{uint64_t{16} * kLineBytes};
};

TEST_F(TrailOfLines, JoinsTouchesThatComeCloseTogether) {
  touch(7, 0b0001);
  touch(8, 0b0001);
  touch(7, 0b0100);
  std::vector<unsigned> sectors;
  trail.play(0, 0, [&](CachedLine entry) { sectors.push_back(entry.valid); });
  EXPECT_THAT(played(), ElementsAre(7, 8));
  EXPECT_THAT(sectors, ElementsAre(0b0101, 0b0001));
  EXPECT_EQ(trail.counts().touches, 3);
  EXPECT_EQ(trail.counts().fresh_lines, 2);
}

TEST_F(TrailOfLines, ListsALineAgainBeforeItCouldBeEvicted) {
  for (const Line line : {1, 2, 3, 4, 5, 6, 1}) touch(line);
  EXPECT_THAT(played(), ElementsAre(1, 2, 3, 4, 5, 6, 1));
  EXPECT_EQ(trail.counts().fresh_lines, 6);
}

TEST_F(TrailOfLines, KeepsThreeCachefuls) {
  for (Line line = 1; line <= 1000; ++line) touch(line);
  EXPECT_EQ(played().size(), 48);
  EXPECT_EQ(played().front(), 953);
}

TEST_F(TrailOfLines, PlaysWhatCameAfterASeal) {
  touch(1);
  touch(2);
  const uint64_t mark = trail.seal();
  touch(2);
  EXPECT_THAT(played(mark), ElementsAre(2));
}

TEST_F(TrailOfLines, PlaysUpToTheStartOfALeg) {
  touch(1);
  for (const Line line : {2, 3}) {
    trail.begin_leg();
    touch(line);
  }
  EXPECT_THAT(played(0, 0), ElementsAre(1));
  EXPECT_THAT(played(0, 1), ElementsAre(1, 2));
  trail.end_legs();
  EXPECT_THAT(played(), ElementsAre(1, 2, 3));
}

TEST_F(TrailOfLines, AWriteDropsTheCopyOfTheOtherSideAndMakesNone) {
  constexpr unsigned kFromEven = CachedLine::kHome | CachedLine::kEvenSms;
  constexpr unsigned kFromOdd = CachedLine::kHome | CachedLine::kOddSms;
  trail.add(std::array<CachedLine, 4>{
      {{1, 0, kFromEven, 7}, {1, 0, kFromOdd, 7}, {1, 1, kFromOdd, 7}, {1, 1, kFromOdd, 8}}});
  std::vector<unsigned> holders;
  trail.play(0, 0, [&](CachedLine entry) { holders.push_back(entry.holders); });
  EXPECT_THAT(holders, ElementsAre(kFromOdd, CachedLine::kHome));
}

TEST_F(TrailOfLines, CountsDirtyLinesAsACachefulOfOthersFollowsThem) {
  for (Line line = 1; line <= 5; ++line)
    trail.add(std::array{CachedLine{1, 1, CachedLine::kHome, line}});
  for (Line line = 6; line <= 18; ++line) touch(line);
  EXPECT_EQ(trail.counts().written_back, 2);
  for (Line line = 19; line <= 99; ++line) touch(line);
  EXPECT_EQ(trail.counts().written_back, 5);
}

}  // namespace
}  // namespace heddle
