// Litmus tests, against the chapter "Memory Consistency Model" of the PTX ISA. Each runs many
// times, with its threads placed and delayed at random, and must show the orders in which its race
// can end.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "tests/causality/trial.hpp"

namespace heddle::test {
namespace {

constexpr unsigned kMachines = 6;
constexpr unsigned kRounds = 16;

/// Threads share the words [%x] and [%y], which start as zero, and SCOPE stands for cta or gpu. An
/// outcome has a digit for each reported value: "10" for a = 1 and b = 0.
struct Litmus {
  const char* name;
  std::vector<std::string> threads;  ///< Each reads into some of %a to %d.
  const char* reported;         ///< The registers of an outcome, or x and y for the end values.
  const char* allowed;          ///< A regular expression.
  std::set<std::string> shown;  ///< Must be among the outcomes.
};

void PrintTo(const Litmus& litmus, std::ostream* out) { *out << litmus.name; }

std::string put(const char* word, const char* value = "1") {
  return fmt::format("st.relaxed.SCOPE.global.u32 [%{}], {};", word, value);
}
std::string get(const char* into, const char* word) {
  return fmt::format("ld.relaxed.SCOPE.global.u32 %{}, [%{}];", into, word);
}

const std::string kFence = "fence.acq_rel.SCOPE;";
const std::string kFenceSc = "fence.sc.SCOPE;";
const std::string kWrite = "st.global.u32 [%x], 1;";
const std::string kRelease = "st.release.SCOPE.global.u32 [%y], 1;";
const std::string kAcquire = "ld.acquire.SCOPE.global.u32 %a, [%y];";
const std::string kRead = "ld.global.u32 %b, [%x];";
const std::string kCopy =
    "cp.async.ca.shared.global [tile], [%x], 4; cp.async.wait_all; ld.shared.u32 %b, [tile];";

const std::vector<Litmus> kTests = {
    // Without fences the flag may overtake the data, so only values out of thin air are wrong.
    {"MessagePassing", {kWrite + put("y"), get("a", "y") + kRead}, "ab", "[01][01]", {"00", "11"}},
    {"MessagePassingWithFences",
     {kWrite + kFence + put("y"), get("a", "y") + kFence + kRead},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"MessagePassingWithReleaseAndAcquire",
     {kWrite + kRelease, kAcquire + kRead},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"MessagePassingWithVolatileAndMembar",
     {kWrite + "membar.LEVEL; st.volatile.u32 [%y], 1;",
      "ld.volatile.u32 %a, [%y]; membar.LEVEL;" + kRead},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"MessagePassingWithAtomics",
     {"red.SCOPE.add.u32 [%x], 1; red.release.SCOPE.add.u32 [%y], 1;",
      "atom.acquire.SCOPE.or.b32 %a, [%y], 0;" + kRead},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"MessagePassingToAStrongLoad",
     {kWrite + kRelease, kAcquire + get("b", "x")},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"MessagePassingToACopy",
     {kWrite + kRelease, kAcquire + kCopy},
     "ab",
     "00|01|11",
     {"00", "11"}},
    // Another thread's atomic carries the release on to the 2.
    {"ReleaseSequence",
     {kWrite + "red.release.SCOPE.add.u32 [%y], 1;", "red.relaxed.SCOPE.add.u32 [%y], 1;",
      kAcquire + kRead},
     "ab",
     "[01][01]|21",
     {"00", "21"}},

    {"StoreBuffering",
     {put("x") + get("a", "y"), put("y") + get("b", "x")},
     "ab",
     "[01][01]",
     {"01", "10"}},
    {"StoreBufferingOfPlainAccesses",
     {kWrite + "ld.global.u32 %a, [%y];", "st.global.u32 [%y], 1;" + kRead},
     "ab",
     "[01][01]",
     {"01", "10"}},
    {"StoreBufferingWithFences",
     {put("x") + kFenceSc + get("a", "y"), put("y") + kFenceSc + get("b", "x")},
     "ab",
     "01|10|11",
     {"01", "10"}},
    {"StoreBufferingOfPlainAccessesWithFences",
     {kWrite + kFenceSc + "ld.global.u32 %a, [%y];", "st.global.u32 [%y], 1;" + kFenceSc + kRead},
     "ab",
     "01|10|11",
     {"01", "10"}},

    {"LoadBuffering",
     {get("a", "x") + put("y"), get("b", "y") + put("x")},
     "ab",
     "[01][01]",
     {"01", "10"}},
    {"LoadBufferingWithFences",
     {get("a", "x") + kFence + put("y"), get("b", "y") + kFence + put("x")},
     "ab",
     "00|01|10",
     {"01", "10"}},
    // The first thread's read comes before its release, and so before the write that acquires it.
    {"AReadIsDoneBeforeARelease",
     {get("b", "x") + kRelease, kAcquire + kWrite},
     "ab",
     "00|01|10",
     {"10", "01"}},

    {"CoherenceOfTwoReads",
     {put("x"), get("a", "x") + get("b", "x")},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"CoherenceOfAStrongAndAPlainRead",
     {put("x"), get("a", "x") + kRead},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"CoherenceOfAStrongReadAndACopy",
     {put("x"), get("a", "x") + kCopy},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"CoherenceOfAnAtomicAndACopy",
     {put("x"), "atom.SCOPE.or.b32 %a, [%x], 0;" + kCopy},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"CoherenceOfTwoWrites",
     {kWrite + put("x", "2"), get("a", "x") + get("b", "x")},
     "abx",
     "[01][012]2|222",
     {"002", "222"}},
    {"CoherenceOfAWriteAndARead",
     {put("x") + get("a", "x"), put("x", "2") + get("b", "x")},
     "abx",
     "111|121|122|222",
     {"121", "122"}},
    {"CoherenceOfAReadAndAWrite",
     {get("a", "x") + put("x"), put("x", "2")},
     "ax",
     "01|02|21",
     {"02", "21"}},
    {"TwoWritesEachWithFences",
     {put("x") + kFenceSc + put("y", "2"), put("y") + kFenceSc + put("x", "2")},
     "xy",
     "12|21|22",
     {"12", "21"}},

    {"WriteToReadCausality",
     {put("x"), get("c", "x") + kRelease, kAcquire + kRead},
     "cab",
     "(00|01|10)[01]|111",
     {"111", "000"}},
    {"IndependentReadsOfIndependentWrites",
     {put("x"), put("y"), get("a", "x") + kFenceSc + get("b", "y"),
      get("c", "y") + kFenceSc + get("d", "x")},
     "abcd",
     "(00|01|11)[01][01]|10(00|01|11)",
     {"0000", "1111"}},

    {"TwoIncrements",
     {"atom.SCOPE.add.u32 %a, [%x], 1;", "atom.SCOPE.add.u32 %b, [%x], 1;"},
     "abx",
     "012|102",
     {"012", "102"}},
    {"AnExchangeAndAStore",
     {"atom.SCOPE.exch.b32 %a, [%x], 1;", put("x", "2")},
     "ax",
     "02|21",
     {"02", "21"}},
};

/// The first two threads agree within their block, and the second deals with the rest of the GPU.
const std::string kMeet = "bar.sync 1, 64;";
const std::vector<Litmus> kTestsAcrossScopes = {
    {"MessagePassingThroughAFlag",
     {kWrite + "st.release.cta.global.u32 [%y+4], 1;",
      "ld.acquire.cta.global.u32 %c, [%y+4];" + kRelease, kAcquire + kRead},
     "cab",
     "(00|01|10)[01]|111",
     {"111"}},
    {"MessagePassingThroughABarrier",
     {"atom.exch.b32 %c, [%x], 1;" + kMeet, kMeet + kRelease, kAcquire + kRead},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"MessageTakingThroughABarrier",
     {kAcquire + kMeet, kMeet + kRead, kWrite + kRelease},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"CoherenceThroughABarrier",
     {get("a", "x") + kMeet, kMeet + kRead, put("x")},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"CoherenceOfACopyThroughABarrier",
     {get("a", "x") + kMeet, kMeet + kCopy, put("x")},
     "ab",
     "00|01|11",
     {"00", "11"}},
    {"StoreBufferingThroughABarrier",
     {"atom.exch.b32 %c, [%x], 1;" + kMeet, kMeet + kFenceSc + "ld.global.u32 %a, [%y];",
      put("y") + kFenceSc + kRead},
     "ab",
     "01|10|11",
     {"01", "10"}},
};

/// Where the threads run: in one block, anywhere, or the first two in one block.
enum class Placement { one_block, anywhere, first_two_together };

/// One run of a litmus test. The buffer's first words take the registers, and x and y follow.
class Round {
 public:
  static constexpr unsigned kWords = 1024;
  static constexpr unsigned kBlocks = 5;  ///< The last one only makes noise.

  Round(const Litmus& litmus, Placement placement, Dice& dice)
      : litmus_(litmus),
        x_(32 * (1 + dice.below(15))),
        y_(dice.one_in(4) ? x_ + 2 : 32 * (16 + dice.below(15))) {
    std::string body = fmt::format(R"(.reg .u64 %x, %y; .reg .u32 %a, %b, %c, %d; .shared .u32 tile;
        ld.param.u64 %rd0, [a]; add.u64 %x, %rd0, {}; add.u64 %y, %rd0, {};
        mov.u32 %r0, %tid.x; mov.u32 %r1, %ctaid.x; mad.lo.u32 %r0, %r1, 1000, %r0;
)",
                                   4 * x_, 4 * y_);
    // Short delays make the threads collide, and long ones let each go first.
    const unsigned span = 16U << 2 * dice.below(5);
    unsigned block = 0;
    for (size_t i = 0; i < litmus.threads.size(); ++i) {
      const bool stays = placement == Placement::first_two_together && i == 1;
      if (placement != Placement::one_block && !stays) block = dice.below(kBlocks - 1);
      body += only_in(1000 * block + 32 * i, thread(litmus.threads[i], span, dice));
    }
    // Atomics beside x hold up its slice, and not that of y.
    body += fmt::format("setp.lt.u32 %p0, %r0, {}; @%p0 ret; nanosleep.u32 {};",
                        1000 * (kBlocks - 1), dice.below(span / 2));
    for (unsigned count = dice.below(3) * 4; count > 0; --count) {
      body += "red.add.f32 [%x+32], 0f3F800000;";
    }
    const bool is_local = placement == Placement::one_block;
    ptx = kernel_with(replaced(replaced(body, "SCOPE", is_local ? "cta" : "gpu"), "LEVEL",
                               is_local ? "cta" : "gl"));
  }

  std::string outcome(const std::vector<uint32_t>& words) const {
    std::string text;
    for (const char name : std::string_view(litmus_.reported)) {
      text += std::to_string(words.at(name == 'x' ? x_ : name == 'y' ? y_ : name - 'a'));
    }
    return text;
  }

  std::string ptx;

 private:
  static std::string only_in(size_t thread, const std::string& code) {
    return fmt::format("{{ setp.ne.u32 %p0, %r0, {}; @%p0 bra OTHER; {} ret; OTHER: }}\n", thread,
                       code);
  }

  /// A thread may first fill its L1 with the old values.
  static std::string thread(const std::string& code, unsigned span, Dice& dice) {
    std::string text;
    if (dice.one_in(2)) text += "ld.global.u32 %r2, [%x]; ld.global.u32 %r3, [%y];";
    text += fmt::format("nanosleep.u32 {}; {}", dice.below(span), code);
    for (const char name : {'a', 'b', 'c', 'd'}) {
      if (code.find(std::string{'%', name}) == std::string::npos) continue;
      text += fmt::format("st.global.u32 [%rd0+{}], %{};", 4 * (name - 'a'), name);
    }
    return text;
  }

  const Litmus& litmus_;
  unsigned x_;
  unsigned y_;
};

/// Returns the outcomes that it saw.
std::set<std::string> check(const Litmus& litmus, Placement placement,
                            const Settings& settings = {}) {
  std::set<std::string> seen;
  for (unsigned seed = 0; seed < kMachines; ++seed) {
    Dice dice(seed);
    Trial trial{.ptx = {},
                .machine = random_machine(dice) + Settings{"warp.width=32"} + settings,
                .shape = {{Round::kBlocks}, {32 * static_cast<unsigned>(litmus.threads.size())}},
                .words = Round::kWords};
    TestGpu gpu(trial.machine);
    for (unsigned count = 0; count < kRounds; ++count) {
      const Round round(litmus, placement, dice);
      trial.ptx = round.ptx;
      trial.timing = count == 0 ? Timing::functional : Timing::timed;
      // A copy from the host puts the words in L2. Otherwise they come from DRAM.
      const Address buffer = dice.one_in(2) ? gpu.upload(std::vector<uint32_t>(Round::kWords))
                                            : gpu.zeros(4 * Round::kWords);
      gpu.run(trial.ptx, trial.shape, {buffer}, trial.timing);
      const std::string outcome = round.outcome(gpu.download<uint32_t>(buffer, Round::kWords));
      if (!seen.insert(outcome).second) continue;
      EXPECT_THAT(outcome, testing::MatchesRegex(fmt::format("({})", litmus.allowed)))
          << describe(trial);
    }
  }
  EXPECT_THAT(seen, testing::IsSupersetOf(litmus.shown));
  return seen;
}

class MemoryModel : public testing::TestWithParam<Litmus> {};

INSTANTIATE_TEST_SUITE_P(Litmus, MemoryModel, testing::ValuesIn(kTests),
                         testing::PrintToStringParamName());

TEST_P(MemoryModel, HoldsAtBlockScope) { check(GetParam(), Placement::one_block); }
TEST_P(MemoryModel, HoldsAtGpuScope) { check(GetParam(), Placement::anywhere); }

// So the fences above have something to prevent.
TEST(LitmusWithoutFences, ShowsOutcomesThatNoInterleavingGives) {
  const auto outcomes = [](std::string_view name) {
    return check(*std::ranges::find(kTests, name, &Litmus::name), Placement::anywhere);
  };
  EXPECT_THAT(outcomes("StoreBufferingOfPlainAccesses"), testing::Contains("00"));
  EXPECT_THAT(outcomes("MessagePassing"), testing::Contains("10"));
}

class Cumulativity : public testing::TestWithParam<Litmus> {};

INSTANTIATE_TEST_SUITE_P(Litmus, Cumulativity, testing::ValuesIn(kTestsAcrossScopes),
                         testing::PrintToStringParamName());

TEST_P(Cumulativity, Holds) {
  check(GetParam(), Placement::first_two_together);
  // The noise now keeps an access to x on its way for longer than a fence takes.
  check(GetParam(), Placement::first_two_together,
        {"memory.model=hierarchy", "gpu.sm_count=5", "l2.slices=6", "l2.atomic_cycles=8"});
}

}  // namespace
}  // namespace heddle::test
