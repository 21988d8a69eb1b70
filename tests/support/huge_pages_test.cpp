#include "support/huge_pages.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

namespace heddle::test {
namespace {

TEST(HugePages, JoinsWhatComesBackWithBothItsNeighbours) {
  HugePages pages;
  auto* first = static_cast<std::byte*>(pages.take(100));
  void* second = pages.take(64);
  void* third = pages.take(64);
  EXPECT_EQ(second, first + 128);
  EXPECT_EQ(pages.take(64), first + 256);
  EXPECT_GT(pages.take_for_long(64), first + (1 << 20));
  pages.give_back(first, 100);
  pages.give_back(third, 64);
  pages.give_back(second, 64);
  EXPECT_EQ(pages.take(256), first);
}

TEST(HugePages, UsesTheSmallestHoleThatFits) {
  HugePages pages;
  void* large = pages.take(512);
  pages.take(64);
  void* small = pages.take(128);
  pages.take(64);
  pages.give_back(large, 512);
  pages.give_back(small, 128);
  EXPECT_EQ(pages.take(128), small);
  EXPECT_EQ(pages.take(512), large);
}

TEST(HugePages, PopulatingAheadChangesNothingThatWasTaken) {
  constexpr size_t kPiece = 100 << 10;
  HugePages pages;
  std::vector<std::span<char>> pieces;
  {
    const std::jthread helper([&](const std::stop_token& stop) { pages.populate_ahead(stop); });
    for (int i = 0; i < 100; ++i) {
      void* taken = i % 2 == 0 ? pages.take(kPiece) : pages.take_for_long(kPiece);
      std::ranges::fill(pieces.emplace_back(static_cast<char*>(taken), kPiece), i);
    }
  }
  for (int i = 0; i < 100; ++i) EXPECT_EQ(std::ranges::count(pieces[i], i), kPiece);
}

}  // namespace
}  // namespace heddle::test
