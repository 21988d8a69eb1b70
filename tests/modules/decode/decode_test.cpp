#include "modules/decode/decode.hpp"

#include <gmock/gmock.h>

#include "tests/harness/bench.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

struct DecodeBench : Bench {
  using Bench::Bench;

  /// Offers the bundles all in cycle 0.
  void send(std::initializer_list<unsigned> counts) {
    for (const unsigned count : counts) {
      const Decoding::Turn turn = decode.decode(count, 0);
      started.push_back(turn.start);
      buffered.push_back(turn.buffered_at);
    }
  }

  Decode& decode = add<Decode>();
  std::vector<Cycle> started;
  std::vector<Cycle> buffered;
};

TEST(Decode, IsPipelined) {
  DecodeBench bench({"decode.latency=5"});
  bench.send({4, 4, 4});
  EXPECT_THAT(bench.buffered, ElementsAre(5, 6, 7));
}

TEST(Decode, ABundleWiderThanTheDecoderTakesSeveralCyclesAndHoldsUpTheNext) {
  DecodeBench bench({"decode.width=2"});
  bench.send({5, 1, 4});
  const Statistics counters = bench.run();
  EXPECT_THAT(bench.started, ElementsAre(0, 3, 4));
  EXPECT_THAT(bench.buffered, ElementsAre(3, 4, 6));
  EXPECT_EQ(counters["decode.busy_cycles"], 6);
  EXPECT_EQ(counters["decode.instructions"], 10);
}

TEST(Decode, StartsNoBundleBeforeItIsOffered) {
  DecodeBench bench;
  bench.send({1});
  EXPECT_EQ(bench.decode.decode(1, 20).buffered_at, 21);
}

}  // namespace
}  // namespace heddle::test
