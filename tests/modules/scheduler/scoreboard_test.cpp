#include "modules/scheduler/scoreboard.hpp"

#include <gmock/gmock.h>

#include "tests/harness/operations.hpp"
#include "tests/harness/settings.hpp"

namespace heddle::test {
namespace {

using testing::Pair;

struct Board : Operations {
  explicit Board(const std::string& policy = "ipdom")
      : scoreboard(Streams(make_config({"reconvergence.policy=" + policy}))) {
    scoreboard.make_room(4, 8);
  }

  void write(StreamId stream, uint32_t index, Pc pc, Write write) {
    scoreboard.reserve(stream, make({index}, {}), pc, write);
  }
  /// When they are usable, and the last one's producer.
  std::pair<Cycle, Pc> read(StreamId stream, const Registers& registers) {
    const auto [write, producer] = scoreboard.find_hazard(stream, make({}, registers));
    return {write.usable_at(), producer};
  }

  Scoreboard scoreboard;
};

TEST(Scoreboard, NamesTheWriteThatComesLastHoweverManyOperandsThereAre) {
  Board board;
  board.write(0, 0, 10, Write(30));
  board.write(0, 1, 11, Write(50));
  board.write(0, 2, 12, Write(50, Stall::shuffle_dependency));
  board.write(0, 5, 15, Write(60));
  EXPECT_THAT(board.read(0, {0, 1, 2}), Pair(50, 11));  // Of two that tie, the first operand's.
  EXPECT_THAT(board.read(0, {2, 1, 0}), Pair(50, 12));
  EXPECT_THAT(board.read(0, {0, 1, 2, 3, 4, 5}), Pair(60, 15));
  EXPECT_EQ(board.read(1, {0, 1, 2}).first, 0);
}

TEST(Scoreboard, OfPendingWritesTheLatestFromASharedUnitCounts) {
  Board board;
  board.write(0, 0, 10, Write(1000));
  board.write(0, 1, 11, Write::pending_in_shared_unit(1, Stall::memory_dependency));
  board.write(0, 2, 12, Write::pending_in_shared_unit(2, Stall::shuffle_dependency));
  board.write(0, 3, 13, Write::pending_in_own_unit(3));
  EXPECT_EQ(board.read(0, {0, 1, 2, 3}).second, 12);
  EXPECT_EQ(board.read(0, {0, 3}).second, 13);
  board.scoreboard.update(0, board.make({3}, {}), Write(7));
  EXPECT_THAT(board.read(0, {0, 3}), Pair(1000, 10));
}

TEST(Scoreboard, APathWaitsForItsSiblingsWritesOnlyIfTheyTouchItsLanes) {
  Board board("dual_path");
  board.scoreboard.set_lanes(0, LaneMask(0xf));
  board.write(0, 0, 10, Write(30));
  board.scoreboard.set_lanes(0, LaneMask(0x3));
  board.scoreboard.set_lanes(1, LaneMask(0xc));
  board.write(0, 1, 11, Write(50));
  EXPECT_THAT(board.read(1, {0, 1}), Pair(30, 10));
}

TEST(Scoreboard, KeepsItsWritesWhenALargerKernelComes) {
  Board board;
  for (StreamId stream = 0; stream < 4; ++stream)
    board.write(stream, 7, stream, Write(10 + stream));
  board.scoreboard.make_room(6, 11);
  for (StreamId stream = 0; stream < 4; ++stream) {
    EXPECT_THAT(board.read(stream, {7}), Pair(10 + stream, stream));
    EXPECT_EQ(board.read(stream, {0, 1, 2, 3, 4, 5, 6, 8, 9, 10}).first, 0);
  }
}

TEST(Scoreboard, ARowThatItDoesNotHoldIsNoHazard) {
  for (const char* policy : {"ipdom", "dual_path"}) {
    Board board(policy);
    for (StreamId stream = 0; stream < 4; ++stream) {
      board.scoreboard.set_lanes(stream, LaneMask::first(32));
      board.scoreboard.reserve(stream, board.make({0, 1, 2, 3, 4, 5, 6, 7}, {}), 5, Write(100));
    }
    for (uint32_t index = 8; index < 16; ++index) {
      const Row special(Row::Kind::special, index);
      Operation operation{.rows = &special, .destination_count = 1, .guard = {}};
      operation.summarize();
      EXPECT_EQ(board.scoreboard.find_hazard(0, operation).write.usable_at(), 0) << index;
    }
  }
}

}  // namespace
}  // namespace heddle::test
