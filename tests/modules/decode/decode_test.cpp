#include "modules/decode/decode.hpp"

#include <gmock/gmock.h>

#include "tests/harness/bench.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

struct DecodeBench : Bench {
  using Bench::Bench;

  void send(std::initializer_list<uint32_t> counts) {
    for (const uint32_t count : counts) in.send(0, {.count = count});
  }

  Decode& decode = add<Decode>();
  Source<Bundle>& in = drive(decode.fetched);
  Sink<Bundle>& out = watch(decode.decoded, decode.output_timing());
};

TEST(Decode, IsPipelined) {
  DecodeBench bench({"decode.latency=5"});
  bench.send({4, 4, 4});
  bench.run();
  EXPECT_THAT(bench.out.cycles, ElementsAre(5, 6, 7));
}

TEST(Decode, ABundleWiderThanTheDecoderTakesSeveralCycles) {
  DecodeBench bench({"decode.width=2"});
  bench.send({5, 1, 4});
  const Statistics counters = bench.run();
  EXPECT_THAT(bench.out.cycles, ElementsAre(3, 4, 6));
  EXPECT_EQ(counters["decode.busy_cycles"], 6);
  EXPECT_EQ(counters["decode.instructions"], 10);
}

TEST(Decode, StopsWhenItsPipelineIsFull) {
  DecodeBench bench;  // With a latency of 1 it holds three bundles.
  bench.out.hold_until(20);
  bench.send({1, 1, 1, 1, 1});
  bench.run();
  EXPECT_THAT(bench.out.cycles, ElementsAre(20, 20, 20, 22, 23));
}

}  // namespace
}  // namespace heddle::test
