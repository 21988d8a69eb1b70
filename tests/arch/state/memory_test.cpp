// The books of global memory and of the device heap.
#include <gmock/gmock.h>

#include <random>

#include "arch/state/global_memory.hpp"

namespace heddle::test {
namespace {

TEST(GlobalMemory, AHundredThousandAllocationsStayInOrderAndGoOldestFirst) {
  GlobalMemory memory;
  std::vector<Address> made(100'000);
  for (Address& base : made) base = memory.allocate(16, "");
  std::vector<Address> listed;
  for (const GlobalMemory::Allocation& each : memory.allocations()) listed.push_back(each.base);
  EXPECT_TRUE(listed == made);
  for (const Address base : made) {
    ASSERT_EQ(memory.nearest(0)->base, base);
    ASSERT_EQ(memory.find(base + 15)->base, base);
    ASSERT_EQ(memory.find(base + 16), nullptr);
    ASSERT_TRUE(memory.free(base));
    ASSERT_EQ(memory.find(base), nullptr);
  }
}

TEST(DeviceHeap, AlwaysGivesTheLowestPlaceThatFits) {
  constexpr size_t kGranules = 512;
  GlobalMemory memory;
  DeviceHeap& heap = memory.heap();
  heap.set_capacity(16 * kGranules);
  const Address base = heap.allocate(1);
  heap.free(base);

  std::string map(kGranules, '.');
  std::vector<std::pair<size_t, size_t>> blocks;
  std::mt19937 random(1);
  for (unsigned step = 0; step < 5000; ++step) {
    if (!blocks.empty() && random() % 5 < 2) {
      std::swap(blocks[random() % blocks.size()], blocks.back());
      const auto [first, count] = blocks.back();
      blocks.pop_back();
      ASSERT_TRUE(heap.free(base + 16 * first));
      map.replace(first, count, count, '.');
      continue;
    }
    const size_t count = 1 + random() % 9;
    const size_t alignment = size_t{1} << random() % 3;
    size_t first = 0;
    while (first < kGranules && map.substr(first, count) != std::string(count, '.'))
      first += alignment;
    ASSERT_EQ(heap.allocate(16 * count, 16 * alignment), first < kGranules ? base + 16 * first : 0);
    if (first >= kGranules) continue;
    map.replace(first, count, count, '#');
    blocks.emplace_back(first, count);
  }
}

}  // namespace
}  // namespace heddle::test
