// The line-sized pieces that causal memory is made of, against plain containers.
#include <gtest/gtest.h>

#include <bitset>
#include <deque>
#include <random>

#include "arch/consistency/line_queue.hpp"
#include "arch/consistency/line_store.hpp"

namespace heddle::test {
namespace {

TEST(ByteMask, ItsRunsCoverItsBytesAndNoOthers) {
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < 300; ++trial) {
    ByteMask mask;
    std::bitset<kLineBytes> expected;
    for (unsigned range = 0; range < trial % 5; ++range) {
      const unsigned first = trial % 7 == 0 ? 0 : random() % kLineBytes;
      const unsigned count = trial % 21 == 0 ? kLineBytes : 1 + random() % (kLineBytes - first);
      mask |= ByteMask::range(first, count);
      for (unsigned i = 0; i < count; ++i) expected.set(first + i);
    }
    std::bitset<kLineBytes> seen;
    mask.for_each_run([&](unsigned first, unsigned count) {
      for (unsigned i = 0; i < count; ++i) seen.flip(first + i);
    });
    EXPECT_EQ(seen, expected);
  }
}

TEST(Regions, HoldEveryAddressThatDiffersOnlyInTheVaryingBits) {
  std::mt19937_64 random(1);
  for (unsigned trial = 0; trial < 2000; ++trial) {
    const Address address = random();
    const Address varying = random() >> (20 + random() % 30);
    const Address other = address ^ (random() & varying);
    EXPECT_TRUE(Regions::around(address, varying).overlaps(Regions::of(other / kLineBytes)));
  }
  EXPECT_FALSE(Regions::around(0, 0xff'ffff).overlaps(Regions::around(1 << 24, 0)));
}

TEST(LineQueue, FindsTheEntriesOfALineNewestFirstAsItGrowsAndWraps) {
  std::mt19937 random(1);
  LineQueue<LineEntry> queue;
  std::deque<std::pair<uint64_t, Line>> expected;
  for (unsigned step = 0; step < 3000; ++step) {
    const Line line = random() % 40;
    if (random() % 100 < (step % 1000 < 500 ? 70 : 30)) {
      expected.emplace_front(queue.push(line).number, line);
    } else if (!expected.empty()) {
      queue.pop();
      expected.pop_back();
    }
    const LineEntry* entry = queue.newest_on(line);
    for (const auto& [number, other] : expected) {
      if (other != line) continue;
      ASSERT_TRUE(entry != nullptr && entry->number == number);
      entry = queue.before(*entry);
    }
    ASSERT_EQ(entry, nullptr);
  }
}

TEST(LineStore, ALineMayHoldTwoAllocationsAndAGap) {
  constexpr Address kBase = 0x2000'0000'0000;
  GlobalMemory memory;
  memory.allocate_at(kBase, 10, "first");
  memory.allocate_at(kBase + 16, 200, "second");
  LinePatch patch{ByteMask::range(8, 12), {}};
  patch.bytes.fill(std::byte{7});
  LineStore store(memory);
  store.write(kBase / kLineBytes, patch);
  EXPECT_EQ(*memory.data(kBase + 9, 1), std::byte{7});
  EXPECT_EQ(*memory.data(kBase + 19, 1), std::byte{7});

  LineBytes line{};
  store.read(kBase / kLineBytes, ByteMask::range(0, kLineBytes), line);
  for (unsigned i = 0; i < kLineBytes; ++i) {
    const bool is_written = i == 8 || i == 9 || (i >= 16 && i < 20);
    EXPECT_EQ(line[i], is_written ? std::byte{7} : std::byte{0}) << i;
  }
}

}  // namespace
}  // namespace heddle::test
