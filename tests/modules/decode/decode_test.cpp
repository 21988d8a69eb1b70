// Decode between a scripted fetch unit and a scripted scheduler.
#include "modules/decode/decode.hpp"

#include <gmock/gmock.h>

#include <random>

#include "modules/messages/code_line.hpp"
#include "tests/harness/bench.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

/// Answers each call at once with the bundles that are `queued`.
struct ScriptedFetch : Caller, Fetching {
  using Caller::Caller;

  void start(StreamId stream, const Code& /*code*/, Pc /*pc*/, Cycle now) override {
    send(stream, now);
  }
  void redirect(StreamId stream, const Code& /*code*/, Pc pc, Cycle now) override {
    targets.push_back(pc);
    send(stream, now);
  }
  void credit(StreamId stream, unsigned entries, Cycle now) override {
    credits.push_back(entries);
    send(stream, now);
  }
  void send(StreamId stream, Cycle now) {
    for (const unsigned count : std::exchange(queued, {})) {
      taken.push_back(decode->decode(stream, count, now, now));
    }
  }

  Call<Decoding> decode{"decode"};
  std::vector<unsigned> queued;
  std::vector<Cycle> taken;
  std::vector<Pc> targets;
  std::vector<unsigned> credits;
};

/// Unless a test says otherwise, a buffer holds two bundles of 4.
struct DecodeBench : Bench {
  explicit DecodeBench(const Settings& settings = {}) : Bench(settings) {
    connect(decode.fetch, fetch);
    connect(fetch.decode, decode);
    domain.elaborate();
  }

  Supply start(Cycle now, const std::vector<unsigned>& bundles, StreamId stream = 0, Pc pc = 0) {
    fetch.queued = bundles;
    return decode.start(stream, code, pc, now);
  }

  const Code code{.size = 100};
  Decode& decode = add<Decode>();
  ScriptedFetch& fetch = add<ScriptedFetch>();
  Sink<Decoded>& decoded = watch(decode.decoded);
};

auto is_supply(Cycle buffered_at, Pc end) { return FieldsAre(buffered_at, end); }

TEST(Decode, IsPipelined) {
  DecodeBench bench({"decode.latency=5"});
  for (const StreamId stream : {0, 1, 2}) {
    EXPECT_EQ(bench.start(20, {4}, stream).buffered_at, 25 + stream);
  }
}

TEST(Decode, ABundleWiderThanTheDecoderTakesSeveralCyclesAndHoldsUpTheNext) {
  DecodeBench bench({"decode.width=2", "fetch.width=8"});
  EXPECT_EQ(bench.start(0, {5}, 0).buffered_at, 3);
  EXPECT_EQ(bench.start(0, {1}, 1).buffered_at, 4);
  EXPECT_EQ(bench.start(0, {4}, 2).buffered_at, 6);
  EXPECT_THAT(bench.fetch.taken, ElementsAre(0, 3, 4));
  const Statistics counters = bench.run();
  EXPECT_EQ(counters["decode.busy_cycles"], 6);
  EXPECT_EQ(counters["decode.instructions"], 10);
}

TEST(Decode, SuppliesBundleAfterBundleAndReturnsTheirEntriesAsCredits) {
  DecodeBench bench;
  EXPECT_THAT(bench.start(10, {4, 4}), is_supply(11, 4));
  bench.fetch.queued = {4};
  EXPECT_THAT(bench.decode.advance(0, 4, 30), is_supply(12, 8));
  bench.fetch.queued = {4};
  EXPECT_THAT(bench.decode.advance(0, 8, 40), is_supply(31, 12));
  EXPECT_THAT(bench.fetch.credits, ElementsAre(4, 4));
}

TEST(Decode, ASupplyEndsWhereThereIsRoomForABundle) {
  DecodeBench bench({"fetch.buffer_entries=6"});
  // Of the 6 entries, 4 are free once two instructions have issued.
  EXPECT_THAT(bench.start(0, {4}), is_supply(1, 2));
  bench.fetch.queued = {4};
  EXPECT_THAT(bench.decode.advance(0, 2, 10), is_supply(1, 4));
  EXPECT_THAT(bench.decode.advance(0, 4, 20), is_supply(11, 6));
}

TEST(Decode, AFlushEmptiesTheBufferButUndoesNoWork) {
  DecodeBench bench;
  bench.start(0, {4, 4});
  bench.fetch.queued = {4, 4};
  EXPECT_THAT(bench.decode.flush(0, bench.code, 40, 1), is_supply(3, 44));
  EXPECT_THAT(bench.fetch.targets, ElementsAre(40));
}

TEST(Decode, TellsTheSchedulerWhenABufferThatItFoundEmptyIsFilled) {
  DecodeBench bench;
  EXPECT_THAT(bench.start(0, {}, 3), is_supply(kNever, 0));
  bench.fetch.queued = {4, 4};
  bench.fetch.at(50, [&](Cycle now) { bench.fetch.send(3, now); });
  bench.run();
  EXPECT_THAT(bench.decoded.cycles, ElementsAre(50));
  EXPECT_THAT(bench.decoded.messages, ElementsAre(FieldsAre(3, is_supply(51, 1))));
}

TEST(Decode, SuppliesEachInstructionWithTheTimeOfItsOwnBundle) {
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < 60; ++trial) {
    const Settings machine = {"fetch.width=" + std::to_string(1 + random() % 10),
                              "fetch.buffer_entries=" + std::to_string(1 + random() % 30),
                              "decode.width=64"};
    DecodeBench bench(machine);
    const BufferShape shape(bench.config);
    Pc head = random() % 8;
    std::vector<Cycle> buffered(head);  // By Pc.
    const auto fill_buffer = [&](Cycle now) {
      std::vector<unsigned> bundles;
      while (buffered.size() < 100 && buffered.size() - head + shape.bundle_size <= shape.entries) {
        const Pc tail = buffered.size();
        bundles.push_back(std::min(
            {shape.bundle_size, 100 - tail, kInstructionsPerLine - tail % kInstructionsPerLine}));
        buffered.resize(tail + bundles.back(), now + bundles.size());
      }
      return bundles;
    };
    Supply supply = bench.start(0, fill_buffer(0), 0, head);
    for (Cycle now = 100; head < 100; now += 100) {
      ASSERT_GT(supply.end, head) << testing::PrintToString(machine);
      for (; head < supply.end; ++head) ASSERT_EQ(supply.buffered_at, buffered.at(head)) << head;
      bench.fetch.queued = fill_buffer(now);
      supply = bench.decode.advance(0, head, now);
    }
  }
}

}  // namespace
}  // namespace heddle::test
