// The register file cache, on its own and then in both register files.
#include "modules/register_file/register_cache.hpp"

#include <gmock/gmock.h>

#include "tests/harness/issue_log.hpp"
#include "tests/harness/operations.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

constexpr LaneMask kAll = LaneMask::first(32);
constexpr LaneMask kLow = LaneMask::first(16);
constexpr LaneMask kHigh = kAll - kLow;

struct Banked {
  Registers writes;
  Registers reads;

  bool operator==(const Banked&) const = default;
};

class TwoEntries : public testing::Test {
 protected:
  /// Returns what the banks write and read for the operation.
  Banked issue(const Registers& writes, const Registers& reads, const Registers& last_uses = {}) {
    const Operation& operation = operations.make(writes, reads);
    cache.introduce(operation, {warp, false, lanes, lanes, operations.make({}, last_uses).reads()});
    const Operation& traffic = cache.pass(operation, {warp});
    Banked banked;
    for (const Row row : traffic.destinations()) banked.writes.push_back(row.index());
    for (const Row row : traffic.reads()) banked.reads.push_back(row.index());
    return banked;
  }

  void steer(Control control, bool is_first = false) {
    Operation& operation = operations.make({}, {}, Pipe::control);
    operation.control = control;
    cache.introduce(operation, {warp, is_first, lanes, lanes, {}});
  }

  CounterSet counters;
  RegisterCache cache{make_config({"register_file.cache_entries=2"}), counters};
  Operations operations;
  uint16_t warp = 0;
  LaneMask lanes = kAll;
};

TEST_F(TwoEntries, ResultsLeaveInTheOrderInWhichTheyCameAndMissesTakeNoEntry) {
  EXPECT_EQ(issue({1}, {7}), (Banked{{}, {7}}));
  EXPECT_EQ(issue({2}, {7}), (Banked{{}, {7}}));
  EXPECT_EQ(issue({3}, {1}), (Banked{{1}, {}}));
  EXPECT_EQ(issue({}, {1, 2, 3}), (Banked{{}, {1}}));
  const Statistics counted = counters.drain();
  EXPECT_EQ(counted["register_cache.hits"], 3);
  EXPECT_EQ(counted["register_cache.misses"], 3);
  EXPECT_EQ(counted["register_cache.results"], 3);
  EXPECT_EQ(counted["register_cache.write_backs"], 1);
}

TEST_F(TwoEntries, AValueThatIsDeadOrOverwrittenNeverReachesItsBank) {
  issue({1, 2}, {});
  EXPECT_EQ(issue({3}, {1}, {1}), Banked{});
  EXPECT_EQ(issue({2}, {}), Banked{});
  EXPECT_EQ(issue({4}, {}), (Banked{{3}, {}}));
}

TEST_F(TwoEntries, AResultThatIsWiderThanTheCacheDisplacesItself) {
  EXPECT_EQ(issue({4, 5, 6, 7}, {}), (Banked{{4, 5}, {}}));
}

TEST_F(TwoEntries, AReadHitsOnlyIfAllItsLanesAreHeld) {
  lanes = kLow;
  issue({1}, {});
  EXPECT_EQ(issue({}, {1}), Banked{});
  lanes = kAll;
  EXPECT_EQ(issue({}, {1}), (Banked{{}, {1}}));
  lanes = kHigh;
  issue({1}, {});
  lanes = kAll;
  EXPECT_EQ(issue({}, {1}), Banked{});
}

TEST_F(TwoEntries, AValueIsNeededUntilEveryPathIsDoneWithIt) {
  issue({1, 2}, {});
  lanes = kLow;
  issue({}, {1, 2}, {1, 2});
  lanes = kHigh;
  EXPECT_EQ(issue({3, 4}, {2}, {2}), (Banked{{1}, {}}));
  steer(Control::exit);
  lanes = kLow;
  EXPECT_EQ(issue({5, 6}, {}), Banked{});
}

TEST_F(TwoEntries, EachWarpHasItsOwnAndANewOneInheritsNothing) {
  issue({1}, {});
  warp = 1;
  EXPECT_EQ(issue({2, 3}, {1}), (Banked{{}, {1}}));
  steer(Control::branch, true);
  EXPECT_EQ(issue({4}, {2}), (Banked{{}, {2}}));
  warp = 0;
  EXPECT_EQ(issue({}, {1}), Banked{});
}

TEST_F(TwoEntries, ACallAndAReturnEmptyIt) {
  issue({1, 2}, {}, {2});
  steer(Control::call);
  EXPECT_EQ(issue({3}, {1}), (Banked{{1}, {1}}));
  steer(Control::ret);
  EXPECT_EQ(issue({}, {3}), (Banked{{3}, {3}}));
}

class CachedFile : public testing::TestWithParam<std::string> {
 protected:
  static IssueLog run(const std::string& body, const Settings& settings) {
    return IssueLog(body, Settings{"register_file.model=" + GetParam(), "lanes.int=32"} + settings);
  }

  /// The reads and the writes of the banks, behind one entry.
  static std::vector<uint64_t> traffic(const std::string& body) {
    const Statistics counted = run(body, {"register_file.cache_entries=1"}).statistics;
    return {counted["register_file.reads"], counted["register_file.writes"]};
  }
};

INSTANTIATE_TEST_SUITE_P(Models, CachedFile, testing::Values("booked", "arbitrated"));

TEST_P(CachedFile, HitsLeaveTheReadPortToOthers) {
  const std::string body = R"(
      mov.u32 %r1, 1;
      mov.u32 %r2, 2;
      mov.u32 %r3, 3;
      mad.lo.u32 %r4, %r1, %r2, %r3;
      add.u32 %r5, %r1, 1;
      add.u32 %r6, %r5, %r4;
      ret;)";
  const Settings port = {"register_file.banks=1", "register_file.read_ports=1"};
  // The mad reads in cycles 11 to 13, so the add after it starts in 14 and not in 12.
  EXPECT_THAT(run(body, port).cycles_at(5), ElementsAre(14 + 4));
  EXPECT_THAT(run(body, port + Settings{"register_file.cache_entries=6"}).cycles_at(5),
              ElementsAre(12 + 4));
}

TEST_P(CachedFile, ALoadsResultIsCachedAndWritesBackWhatItDisplaces) {
  EXPECT_THAT(traffic(R"(
      mov.u32 %r1, 1;
      shfl.sync.bfly.b32 %r2, %r1, 1, 31, -1;  // A hit. It displaces %r1, which is needed.
      add.u32 %r3, %r2, %r1;                   // A hit and a miss.
      ret;)"),
              ElementsAre(1, 1));
}

TEST_P(CachedFile, AValueIsNeededRoundALoop) {
  EXPECT_THAT(traffic(R"(
      mov.u32 %r1, 0;
    LOOP:
      add.u32 %r1, %r1, 1;       // It misses on the second trip.
      add.u32 %r2, %r1, 1;       // It displaces %r1, which only the next trip reads.
      setp.lt.u32 %p1, %r2, 3;
      @%p1 bra LOOP;
      ret;)"),
              ElementsAre(1, 2));
}

TEST_P(CachedFile, AGuardedWriteCoversOnlyItsOwnLanes) {
  EXPECT_THAT(traffic(R"(
      setp.lt.u32 %p1, %laneid, 16;
      mov.u32 %r1, 1;
      add.u32 %r2, %r1, 1;        // It displaces %r1, which the upper lanes need.
      @%p1 add.u32 %r1, %r2, 1;
      @%p1 setp.eq.u32 %p2, %r1, 0;
      setp.eq.u32 %p3, %r1, 0;    // The only miss.
      ret;)"),
              ElementsAre(1, 1));
}

}  // namespace
}  // namespace heddle::test
