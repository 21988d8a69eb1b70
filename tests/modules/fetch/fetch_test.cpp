#include "modules/fetch/fetch.hpp"

#include <gmock/gmock.h>

#include "tests/harness/bench.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

struct FetchBench : Bench {
  explicit FetchBench(const Settings& settings, LinkTiming to_decode = {})
      : Bench(settings), bundles(watch(fetch.bundles, to_decode)) {
    fetch.load_code(0x1000, 100);
  }

  void restart(Cycle cycle, StreamId stream, Pc pc, Epoch epoch = 1) {
    requests.send(cycle, {stream, epoch, pc});
  }
  void free(Cycle cycle, StreamId stream, uint32_t entries, Epoch epoch = 1) {
    requests.send(cycle, {stream, epoch, kNoPc, entries});
  }

  template <class Field>
  std::vector<unsigned> each(Field Bundle::* field) const {
    std::vector<unsigned> values;
    values.reserve(bundles.messages.size());
    for (const Bundle& bundle : bundles.messages) values.push_back(bundle.*field);
    return values;
  }

  Fetch& fetch = add<Fetch>();
  Source<FetchRequest>& requests = drive(fetch.requests);
  Source<CodeLine>& fills = drive(fetch.fills);
  Sink<CodeLine>& misses = watch(fetch.misses);
  Sink<Bundle>& bundles;
};

const Settings kPerfect = {"fetch.perfect_cache=true"};

TEST(Fetch, FillsABufferOneBundleACycleAndThenWaitsForRoom) {
  FetchBench bench(kPerfect + Settings{"fetch.width=2", "fetch.buffer_entries=6"});
  bench.restart(10, 0, 0);
  bench.free(20, 0, 1);  // Not yet a bundle's worth.
  bench.free(30, 0, 1);
  EXPECT_EQ(bench.run()["fetch.instructions"], 8);
  EXPECT_THAT(bench.bundles.cycles, ElementsAre(11, 12, 13, 31));
}

TEST(Fetch, WarpsTakeTurns) {
  FetchBench bench(kPerfect);
  bench.restart(0, 2, 0);
  bench.restart(0, 5, 0);
  bench.run();
  EXPECT_THAT(bench.each(&Bundle::stream), ElementsAre(2, 5, 2, 5));
}

TEST(Fetch, ABundleEndsAtTheEndOfItsLineAndOfTheProgram) {
  FetchBench bench(kPerfect);
  bench.restart(0, 0, 6);  // Lines hold 8 instructions.
  bench.restart(10, 1, 97);
  bench.run();
  EXPECT_THAT(bench.each(&Bundle::count), ElementsAre(2, 4, 3));
}

TEST(Fetch, AFlushStartsANewEpochAndForgetsTheOldOnesMessages) {
  FetchBench bench(kPerfect);
  bench.restart(0, 0, 0, 1);
  bench.restart(5, 0, 40, 3);
  bench.restart(10, 0, 16, 2);
  bench.free(10, 0, 8, 1);
  bench.run();
  EXPECT_THAT(bench.bundles.cycles, ElementsAre(1, 2, 6, 7));
  EXPECT_THAT(bench.each(&Bundle::epoch), ElementsAre(1, 1, 3, 3));
}

TEST(Fetch, WarpsThatMissOnOneLineShareARequest) {
  FetchBench bench({"fetch.buffer_entries=4"});
  bench.restart(0, 0, 8);
  bench.restart(0, 1, 12);
  bench.fills.send(50, {0x1080});
  EXPECT_EQ(bench.run()["fetch.cache_misses"], 1);
  ASSERT_THAT(bench.misses.cycles, ElementsAre(0));
  EXPECT_EQ(bench.misses.messages[0].address, 0x1080);
  EXPECT_THAT(bench.bundles.cycles, ElementsAre(51, 52));
}

TEST(Fetch, TheLeastRecentlyUsedLineLeavesTheCache) {
  FetchBench bench({"fetch.buffer_entries=4", "fetch.cache_size=256", "fetch.cache_ways=2"});
  // Lines 0, 1, 0, 2, 0, 1: the second use of line 0 saves it, so line 1 misses twice.
  Epoch epoch = 0;
  for (const Pc line : {0, 1, 0, 2, 0, 1}) {
    ++epoch;
    bench.restart(Cycle{10} * epoch, 0, 8 * line, epoch);
  }
  bench.fills.send(15, {0x1000});
  bench.fills.send(25, {0x1080});
  bench.fills.send(45, {0x1100});
  bench.run();
  EXPECT_THAT(bench.misses.cycles, ElementsAre(10, 20, 40, 60));
}

TEST(Fetch, WaitsWhileDecodeIsFull) {
  FetchBench bench(kPerfect, {.latency = 1, .capacity = 1});
  bench.bundles.hold_until(20);
  bench.restart(0, 0, 0);
  bench.run();
  EXPECT_THAT(bench.bundles.cycles, ElementsAre(20, 22));
}

TEST(Fetch, RefusesACacheThatIsNotAWholeNumberOfSets) {
  EXPECT_THROW(make_config({"fetch.cache_size=384", "fetch.cache_ways=2"}).validate(), InputError);
}

}  // namespace
}  // namespace heddle::test
