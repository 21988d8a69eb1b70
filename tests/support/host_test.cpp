// What the simulator's kernel asks of the host: memory that lies together, and threads.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <heddle/arena.hpp>
#include <memory>
#include <random>
#include <thread>

#include "support/huge_pages.hpp"
#include "support/team.hpp"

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

TEST(Arena, ObjectsOfAnySizeAreAlignedAndNeverOverlap) {
  struct Object {
    std::byte* place;
    size_t bytes;
    size_t alignment;
    std::byte filler;
  };
  HugePages pages;
  Arena arena(pages);
  std::mt19937 random(1);
  std::vector<Object> objects;
  for (unsigned step = 0; step < 2000; ++step) {
    if (random() % 3 == 0 && !objects.empty()) {
      std::swap(objects[random() % objects.size()], objects.back());
      const auto [place, bytes, alignment, filler] = objects.back();
      ASSERT_EQ(std::count(place, place + bytes, filler), bytes);
      Arena::release(&arena, place, bytes, alignment);
      objects.pop_back();
      continue;
    }
    const size_t alignment = size_t{1} << random() % 7;
    const size_t bytes = alignment * (1 + random() % (2U << random() % 9));
    auto* place = static_cast<std::byte*>(Arena::allocate(&arena, bytes, alignment));
    ASSERT_EQ(std::bit_cast<uintptr_t>(place) % alignment, 0);
    std::memset(place, static_cast<int>(step), bytes);
    objects.push_back({place, bytes, alignment, static_cast<std::byte>(step)});
  }
}

TEST(Arena, AVectorAndAnObjectStayWithTheArenaThatWasCurrentWhenTheyWereMade) {
  struct alignas(64) Object : InArena {
    ArenaVector<int> numbers;
  };
  HugePages pages;
  Arena arena(pages);
  std::unique_ptr<Object> object;
  {
    const Arena::Scope scope(&arena);
    object = std::make_unique<Object>();
  }
  object->numbers.resize(100);
  const ArenaVector<int> copy = object->numbers;
  const auto is_inside = [&](const void* place) {
    const std::span<std::byte> slab = arena.slabs().front();
    return std::bit_cast<uintptr_t>(place) - std::bit_cast<uintptr_t>(slab.data()) < slab.size();
  };
  EXPECT_TRUE(is_inside(object.get()));
  EXPECT_TRUE(is_inside(object->numbers.data()));
  EXPECT_FALSE(is_inside(copy.data()));
}

TEST(Team, EveryTaskOfEveryJobIsDoneOnceBeforeTheJobReturns) {
  Team team({.count = 8, .always_share_work = true});
  std::vector<unsigned> done(50);
  for (unsigned job = 1; job <= 500; ++job) {
    std::atomic<size_t> taken = 0;
    team.run([&](unsigned /*thread*/) {
      for (size_t task = taken++; task < done.size(); task = taken++) ++done[task];
    });
    ASSERT_EQ(std::ranges::count(done, job), done.size());
  }
}

TEST(Team, AllItsThreadsCanBeInAJobAtOnce) {
  Team team({.count = 3, .always_share_work = true});
  std::atomic<unsigned> present = 0;
  team.run([&](unsigned /*thread*/) {
    for (++present; present < 3;) std::this_thread::yield();
  });
  EXPECT_EQ(present, 3);
}

TEST(Team, SharesOnlyLargeJobsAndStartsNoMoreThreadsThanThereAreCores) {
  Team team({.count = HostThreads::kMost});
  EXPECT_FALSE(team.should_share(false));
  EXPECT_EQ(team.should_share(true), usable_cores() > 1);
  EXPECT_EQ(team.size(), usable_cores());
  EXPECT_FALSE(Team({.count = 1}).should_share(true));
}

}  // namespace
}  // namespace heddle::test
