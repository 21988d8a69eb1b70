#include "modules/fetch/fetch.hpp"

#include <gmock/gmock.h>

#include <random>

#include "tests/harness/bench.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

/// Takes each bundle as it is offered, but none before `opens`, and has it buffered a cycle later.
struct ScriptedDecode : CalledUnit, Decoding {
  ScriptedDecode(const sc_core::sc_module_name& module_name, const Site& site)
      : CalledUnit(module_name, site, Stage::issue) {}

  Turn decode(unsigned instructions, Cycle offered) override {
    counts.push_back(instructions);
    cycles.push_back(std::max(offered, opens));
    return {cycles.back(), cycles.back() + 1};
  }

  Cycle opens = 0;
  std::vector<unsigned> counts;
  std::vector<Cycle> cycles;
};

struct FetchBench : Bench {
  explicit FetchBench(const Settings& settings) : Bench(settings) {
    connect(fetch.decode, decode);
    fetch.load_code(0x1000, 100, 8);
  }

  void flush(Cycle cycle, StreamId stream, Pc pc) {
    scheduler.at(cycle, [=, this](Cycle now) { supplies.push_back(fetch.flush(stream, pc, now)); });
  }
  void advance(Cycle cycle, StreamId stream, Pc pc) {
    scheduler.at(cycle,
                 [=, this](Cycle now) { supplies.push_back(fetch.advance(stream, pc, now)); });
  }

  Fetch& fetch = add<Fetch>();
  ScriptedDecode& decode = add<ScriptedDecode>();
  Caller& scheduler = add<Caller>();
  Source<CodeLine>& fills = drive(fetch.fills, {.latency = 1});
  Sink<CodeLine>& misses = watch(fetch.misses);
  Sink<Fetched>& fetched = watch(fetch.fetched);
  std::vector<Supply> supplies;
};

const Settings kPerfect = {"fetch.perfect_cache=true"};

TEST(Fetch, FillsABufferOneBundleACycleAndThenWaitsForRoom) {
  FetchBench bench(kPerfect + Settings{"fetch.width=2", "fetch.buffer_entries=6"});
  bench.flush(10, 0, 0);
  bench.advance(30, 0, 2);
  const Statistics counters = bench.run();
  EXPECT_THAT(bench.decode.cycles, ElementsAre(11, 12, 13, 32));
  EXPECT_THAT(bench.supplies, ElementsAre(FieldsAre(12, 2), FieldsAre(13, 4)));
  EXPECT_EQ(counters["fetch.instructions"], 8);
  EXPECT_EQ(counters["fetch.flushes"], 1);
}

TEST(Fetch, HearsOfANewWarpACycleLaterAndCountsNoFlush) {
  FetchBench bench(kPerfect);
  bench.scheduler.at(10, [&](Cycle now) { bench.fetch.start(0, 0, now); });
  EXPECT_EQ(bench.run()["fetch.flushes"], 0);
  EXPECT_THAT(bench.decode.cycles, ElementsAre(12, 13));
}

TEST(Fetch, ASupplyEndsWhereThereIsRoomForABundle) {
  FetchBench bench(kPerfect + Settings{"fetch.width=4", "fetch.buffer_entries=6"});
  bench.flush(0, 0, 0);  // Of the 6 entries, 4 are free once two instructions have issued.
  bench.advance(10, 0, 2);
  bench.advance(20, 0, 4);
  bench.run();
  EXPECT_THAT(bench.supplies, ElementsAre(FieldsAre(2, 2), FieldsAre(2, 4), FieldsAre(13, 6)));
}

TEST(Fetch, BeyondFourCyclesOfWorkWarpsTakeTurns) {
  FetchBench bench(kPerfect);
  for (const StreamId stream : {7, 6, 5, 2}) bench.flush(0, stream, 0);
  bench.run();
  EXPECT_THAT(bench.decode.cycles, ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_THAT(bench.supplies, ElementsAre(FieldsAre(2, 4), FieldsAre(4, 4), FieldsAre(kNever, 0),
                                          FieldsAre(kNever, 0)));
  // Each of the two gets its first bundle before either gets a second.
  EXPECT_THAT(bench.fetched.messages,
              ElementsAre(FieldsAre(2, FieldsAre(6, 1)), FieldsAre(5, FieldsAre(7, 1))));
}

TEST(Fetch, ABundleEndsAtTheEndOfItsLineAndOfTheProgram) {
  FetchBench bench(kPerfect);
  bench.flush(0, 0, 6);  // Lines hold 8 instructions.
  bench.flush(10, 1, 97);
  bench.run();
  EXPECT_THAT(bench.decode.counts, ElementsAre(2, 4, 3));
}

TEST(Fetch, AFlushStopsTheFillingOfALargeBuffer) {
  FetchBench bench(kPerfect + Settings{"fetch.width=1", "fetch.buffer_entries=64"});
  bench.flush(0, 0, 0);
  bench.flush(10, 0, 98);  // The bundles of cycles 0 to 10 are wasted.
  EXPECT_EQ(bench.run()["fetch.instructions"], 11 + 2);
  EXPECT_EQ(bench.supplies[1].buffered_at, 13);
}

TEST(Fetch, WarpsThatMissOnOneLineShareARequest) {
  FetchBench bench({"fetch.buffer_entries=4"});
  bench.flush(0, 0, 8);
  bench.flush(0, 1, 12);
  bench.fills.send(49, {0x1080});
  EXPECT_EQ(bench.run()["fetch.cache_misses"], 1);
  ASSERT_THAT(bench.misses.cycles, ElementsAre(0));
  EXPECT_EQ(bench.misses.messages[0].address, 0x1080);
  EXPECT_THAT(bench.decode.cycles, ElementsAre(51, 52));
  EXPECT_THAT(bench.fetched.cycles, ElementsAre(50, 51));
}

TEST(Fetch, TheLeastRecentlyUsedLineLeavesTheCache) {
  FetchBench bench({"fetch.buffer_entries=4", "fetch.cache_size=256", "fetch.cache_ways=2"});
  // Lines 0, 1, 0, 2, 0, 1: the second use of line 0 saves it, so line 1 misses twice.
  Cycle cycle = 0;
  for (const Pc line : {0, 1, 0, 2, 0, 1}) bench.flush(cycle += 10, 0, 8 * line);
  bench.fills.send(15, {0x1000});
  bench.fills.send(25, {0x1080});
  bench.fills.send(45, {0x1100});
  bench.run();
  EXPECT_THAT(bench.misses.cycles, ElementsAre(10, 20, 40, 60));
}

TEST(Fetch, WaitsUntilDecodeHasTakenItsBundle) {
  FetchBench bench(kPerfect);
  bench.decode.opens = 20;
  bench.flush(0, 0, 0);
  bench.run();
  EXPECT_THAT(bench.decode.cycles, ElementsAre(20, 21));
}

TEST(Fetch, SuppliesEachInstructionWithTheTimeOfItsOwnBundle) {
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < 60; ++trial) {
    const Settings machine = {"fetch.width=" + std::to_string(1 + random() % 10),
                              "fetch.buffer_entries=" + std::to_string(1 + random() % 30)};
    FetchBench bench(kPerfect + machine);
    const Pc first = random() % 8;
    bench.flush(0, 0, first);
    std::vector<Cycle> supplied;
    // The buffer is full again before each step.
    for (Cycle now = 100; first + supplied.size() < 100; now += 100) {
      bench.run(now);
      const Supply supply = bench.supplies.back();
      ASSERT_GT(supply.end, first + supplied.size()) << testing::PrintToString(machine);
      supplied.resize(supply.end - first, supply.buffered_at);
      bench.advance(now, 0, supply.end);
    }
    std::vector<Cycle> decoded;
    for (size_t i = 0; i < bench.decode.counts.size(); ++i) {
      decoded.insert(decoded.end(), bench.decode.counts[i], bench.decode.cycles[i] + 1);
    }
    ASSERT_EQ(supplied, decoded) << testing::PrintToString(machine);
  }
}

TEST(Fetch, RefusesACacheThatIsNotAWholeNumberOfSets) {
  EXPECT_THROW(make_config({"fetch.cache_size=384", "fetch.cache_ways=2"}).validate(), InputError);
}

}  // namespace
}  // namespace heddle::test
