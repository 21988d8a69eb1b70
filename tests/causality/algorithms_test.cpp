// The ways in which real kernels make blocks work together. Each has one right answer, and its
// timing depends on who wins every race.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "tests/causality/trial.hpp"

namespace heddle::test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr unsigned kBlocks = kResidentBlocks;

class Algorithm : public testing::TestWithParam<uint32_t> {
 protected:
  /// %rd0 is the buffer, %r0 the thread within its block, and %r1 the block.
  std::vector<uint32_t> memory_after(const std::string& body, unsigned blocks, unsigned threads) {
    const std::string start =
        "ld.param.u64 %rd0, [a]; mov.u32 %r0, %tid.x; mov.u32 %r1, %ctaid.x; mov.u32 %r60, 0;";
    const Trial trial{.ptx = kernel_with(start + body),
                      .machine = random_machine(dice) + Settings{"reconvergence.policy=its"},
                      .shape = {{blocks}, {threads}},
                      .timing = GetParam() % 4 == 3 ? Timing::functional : Timing::timed};
    const Outcome outcome = run_every_way(trial);
    EXPECT_EQ(outcome.record.at("fault"), "none") << describe(trial);
    if (trial.timing == Timing::timed) expect_no_false_alarm(trial);
    return outcome.memory;
  }

  /// So slow that the hang detector looks, while threads spin and their release is on its way.
  void expect_no_false_alarm(Trial trial) {
    const unsigned one_way = 30'000 + dice.below(70'000);
    trial.machine.push_back(fmt::format("interconnect.latency={}", one_way));
    trial.machine.push_back(fmt::format("latency.global={}", 2 * one_way));
    trial.max_cycles = 1'000'000'000;
    SCOPED_TRACE(describe(trial));
    const Outcome slow = run(trial);
    EXPECT_EQ(slow.record.at("fault"), "none");
    EXPECT_EQ(run(trial, {.settings = {"simulator.run_ahead=false"}}).record, slow.record);
  }

  Dice dice{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Seeds, Algorithm, testing::Range(0U, 4U));

std::vector<uint32_t> part(const std::vector<uint32_t>& words, size_t first, size_t count) {
  return {words.begin() + first, words.begin() + first + count};
}

std::vector<uint32_t> sorted(std::vector<uint32_t> words) {
  std::ranges::sort(words);
  return words;
}

std::vector<uint32_t> count_from(uint32_t first, size_t count) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

TEST_P(Algorithm, TwoBlocksHandACounterToAndFro) {
  const std::vector<uint32_t> words = memory_after(R"(
    WAIT:
      ld.volatile.global.u32 %r2, [%rd0]; setp.ne.u32 %p0, %r2, %r1; @%p0 bra WAIT;
      add.u32 %r2, %r2, 1; st.volatile.global.u32 [%rd0], %r2;
      add.u32 %r1, %r1, 2; setp.lt.u32 %p0, %r1, 30; @%p0 bra WAIT;)",
                                                   2, 1);
  EXPECT_EQ(words[0], 30);
}

/// With plain accesses: takes the next place in a list at word 64, and signs it.
const std::string kSignTheList = R"(
      ld.global.u32 %r3, [%rd0+128]; add.u32 %r4, %r3, 1; st.global.u32 [%rd0+128], %r4;
      mad.wide.u32 %rd1, %r3, 4, %rd0; mad.lo.u32 %r5, %r1, 2, %r0;
      st.global.u32 [%rd1+256], %r5;)";

TEST_P(Algorithm, ASpinLockAdmitsOneThreadAtATime) {
  const std::vector<uint32_t> words = memory_after(R"(
    LOCK:
      atom.global.cas.b32 %r2, [%rd0], 0, 1; setp.ne.u32 %p0, %r2, 0; @%p0 bra LOCK;
      membar.gl;)" + kSignTheList + "membar.gl; atom.global.exch.b32 %r2, [%rd0], 0;",
                                                   kBlocks, 2);
  EXPECT_EQ(words[32], 2 * kBlocks);
  EXPECT_EQ(sorted(part(words, 64, 2 * kBlocks)), count_from(0, 2 * kBlocks));
}

TEST_P(Algorithm, ATicketLockAdmitsThreadsInTheOrderOfTheirTickets) {
  const std::vector<uint32_t> words = memory_after(R"(
      atom.relaxed.gpu.global.add.u32 %r6, [%rd0], 1;
    WAIT:
      ld.acquire.gpu.global.u32 %r2, [%rd0+4]; setp.ne.u32 %p0, %r2, %r6; @%p0 bra WAIT;)" +
                                                       kSignTheList + R"(
      mad.wide.u32 %rd2, %r6, 4, %rd0; st.global.u32 [%rd2+512], %r5;
      add.u32 %r6, %r6, 1; st.release.gpu.global.u32 [%rd0+4], %r6;)",
                                                   kBlocks, 2);
  EXPECT_EQ(sorted(part(words, 64, 2 * kBlocks)), count_from(0, 2 * kBlocks));
  EXPECT_EQ(part(words, 64, 2 * kBlocks), part(words, 128, 2 * kBlocks));
}

TEST_P(Algorithm, AQueueDeliversEachItemOnce) {
  // Word 0 is the tail and word 1 the head. Slot n has its item at word 64 + n and its flag at
  // 192 + n. Odd blocks produce the numbers from 1, and even ones list what they got from word 320.
  const std::vector<uint32_t> words = memory_after(R"(
      shr.u32 %r2, %r1, 1; mad.lo.u32 %r2, %r2, 20, %r0;
      and.b32 %r3, %r1, 1; setp.eq.u32 %p0, %r3, 0; @%p0 bra CONSUME;
      atom.global.add.u32 %r4, [%rd0], 1; mad.wide.u32 %rd1, %r4, 4, %rd0;
      add.u32 %r5, %r2, 1; st.global.u32 [%rd1+256], %r5; st.release.gpu.global.u32 [%rd1+768], 1;
      ret;
    CONSUME:
      atom.global.add.u32 %r4, [%rd0+4], 1; mad.wide.u32 %rd1, %r4, 4, %rd0;
    WAIT:
      ld.acquire.gpu.global.u32 %r5, [%rd1+768]; setp.eq.u32 %p1, %r5, 0; @%p1 bra WAIT;
      ld.global.u32 %r5, [%rd1+256]; mad.wide.u32 %rd2, %r2, 4, %rd0;
      st.global.u32 [%rd2+1280], %r5;)",
                                                   kBlocks, 20);
  constexpr unsigned kItems = kBlocks / 2 * 20;
  EXPECT_THAT(part(words, 0, 2), Each(kItems));
  EXPECT_EQ(sorted(part(words, 320, kItems)), count_from(1, kItems));
}

TEST_P(Algorithm, AGridBarrierSeparatesTheStepsOfAStencil) {
  // Each step moves every value to the same thread of the block before, and adds one.
  constexpr unsigned kThreads = 40;
  constexpr unsigned kAll = kBlocks * kThreads;
  std::string body = fmt::format(R"(
      mad.lo.u32 %r2, %r1, {0}, %r0; mad.wide.u32 %rd1, %r2, 4, %rd0;
      add.u32 %r3, %r2, {0}; rem.u32 %r3, %r3, {1}; mad.wide.u32 %rd2, %r3, 4, %rd0;
      st.global.u32 [%rd1+128], %r2;)",
                                 kThreads, kAll);
  for (const std::string step : {"A", "B"}) {
    body += grid_barrier(step + "_WRITTEN", dice) + "ld.global.u32 %r4, [%rd2+128];";
    body += grid_barrier(step + "_READ", dice) + "add.u32 %r4, %r4, 1; st.u32 [%rd1+128], %r4;";
  }
  std::vector<uint32_t> expected = count_from(2, kAll);
  std::ranges::rotate(expected, expected.begin() + 2 * kThreads);
  EXPECT_EQ(part(memory_after(body, kBlocks, kThreads), 32, kAll), expected);
}

TEST_P(Algorithm, ALookBackScanAddsUpTheTilesBeforeEach) {
  // Blocks draw tiles from word 0, and tile n sums to n + 1. It publishes {state, sum} in one
  // 64-bit word: state 1 for its own sum, and 2 once that includes all earlier tiles.
  constexpr unsigned kTiles = 40;
  const std::vector<uint32_t> words = memory_after(R"(
      atom.global.add.u32 %r2, [%rd0], 1; mad.wide.u32 %rd1, %r2, 8, %rd0; add.u32 %r3, %r2, 1;
      setp.eq.u32 %p0, %r2, 0; @%p0 bra DONE;
      mov.b64 %rd3, {1, %r3}; st.volatile.global.u64 [%rd1+128], %rd3;
      mul.lo.u32 %r6, %r2, 37; and.b32 %r6, %r6, 127; nanosleep.u32 %r6;
      mov.u64 %rd2, %rd1;
    LOOK:
      ld.relaxed.gpu.global.u64 %rd3, [%rd2+120]; mov.b64 {%r4, %r5}, %rd3;
      setp.eq.u32 %p0, %r4, 0; @%p0 bra LOOK;
      add.u32 %r3, %r3, %r5; sub.u64 %rd2, %rd2, 8; setp.eq.u32 %p0, %r4, 1; @%p0 bra LOOK;
    DONE:
      mov.b64 %rd3, {2, %r3}; st.volatile.global.u64 [%rd1+128], %rd3;)",
                                                   kTiles, 1);
  for (unsigned tile = 0; tile < kTiles; ++tile) {
    EXPECT_THAT(part(words, 32 + 2 * tile, 2), ElementsAre(2, (tile + 1) * (tile + 2) / 2));
  }
}

TEST_P(Algorithm, TheLastBlockToFinishSeesWhatAllOthersWrote) {
  constexpr unsigned kMany = 40;
  const std::vector<uint32_t> words = memory_after(R"(
      mad.wide.u32 %rd1, %r1, 4, %rd0; add.u32 %r2, %r1, 1; st.global.u32 [%rd1+128], %r2;
      membar.gl; atom.global.inc.u32 %r3, [%rd0], 39; setp.ne.u32 %p0, %r3, 39; @%p0 ret;
      membar.gl; mov.u32 %r4, 0;
    ADD:
      mad.wide.u32 %rd1, %r3, 4, %rd0; ld.global.u32 %r5, [%rd1+128]; add.u32 %r4, %r4, %r5;
      sub.u32 %r3, %r3, 1; setp.ge.s32 %p0, %r3, 0; @%p0 bra ADD;
      st.global.u32 [%rd0+4], %r4;)",
                                                   kMany, 1);
  EXPECT_THAT(part(words, 0, 2), ElementsAre(0, kMany * (kMany + 1) / 2));
}

}  // namespace
}  // namespace heddle::test
