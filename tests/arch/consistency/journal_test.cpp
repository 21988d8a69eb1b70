#include "arch/consistency/journal.hpp"

#include <gtest/gtest.h>

#include <random>

namespace heddle {
namespace {

class JournalOfWrites : public testing::Test {
 protected:
  static constexpr unsigned kLines = 40;
  using Image = std::vector<std::byte>;

  void write(unsigned line, unsigned first, unsigned count, unsigned value) {
    journal.save(base / kLineBytes + line, ByteMask::range(first, count));
    std::ranges::fill(bytes.subspan(size_t{line} * kLineBytes + first, count),
                      static_cast<std::byte>(value));
  }
  Image image() const { return {bytes.begin(), bytes.end()}; }

  GlobalMemory memory;
  const Address base = memory.allocate(size_t{kLines} * kLineBytes, "data");
  const std::span<std::byte> bytes{memory.data(base, 1), size_t{kLines} * kLineBytes};
  Journal journal{memory};
};

TEST_F(JournalOfWrites, TurnsToAnyChapterInAnyOrder) {
  std::mt19937 random(1);
  std::vector<Image> starts;
  for (unsigned chapter = 0; chapter < 8; ++chapter) {
    if (chapter != 0) journal.begin_chapter();
    starts.push_back(image());
    for (unsigned i = 0; i < 100; ++i) {
      const unsigned line = random() % kLines;
      const unsigned first = random() % kLineBytes;
      const unsigned count = 1 + random() % (kLineBytes - first);
      write(line, first, count, random());
    }
  }
  const Image end = image();
  for (const unsigned chapter : {0, 7, 3, 4, 4, 1}) {
    journal.turn_to(chapter);
    EXPECT_EQ(image(), starts[chapter]) << chapter;
  }
  journal.turn_to_end();
  EXPECT_EQ(image(), end);
}

TEST_F(JournalOfWrites, LeavesWhatTheHostHasWrittenInTheSameLine) {
  write(0, 0, 4, 1);
  bytes[4] = std::byte{9};
  journal.turn_to(0);
  EXPECT_EQ(bytes[3], std::byte{0});
  EXPECT_EQ(bytes[4], std::byte{9});
}

TEST_F(JournalOfWrites, DoesNotGrowWithWritesToOneLine) {
  write(3, 0, 4, 1);
  const uint64_t size = journal.bytes();
  for (unsigned i = 0; i < 100; ++i) write(3, i, 4, i);
  EXPECT_EQ(journal.bytes(), size);
}

TEST_F(JournalOfWrites, ServesAnotherLaunchOnceItIsCleared) {
  write(3, 0, 4, 1);
  journal.begin_chapter();
  write(4, 0, 4, 2);
  journal.clear();
  const Image between = image();
  write(3, 2, 4, 3);
  journal.turn_to(0);
  EXPECT_EQ(image(), between);
}

}  // namespace
}  // namespace heddle
