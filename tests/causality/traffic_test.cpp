#include "tests/causality/traffic.hpp"

#include <gmock/gmock.h>

#include "tests/harness/random_kernel.hpp"

namespace heddle::test {
namespace {

class RandomTraffic : public testing::TestWithParam<uint32_t> {
 protected:
  Dice dice{GetParam()};
  const Timing timing = GetParam() % 4 == 3 ? Timing::functional : Timing::timed;
};

INSTANTIATE_TEST_SUITE_P(Seeds, RandomTraffic, testing::Range(0U, 12U));

TEST_P(RandomTraffic, WithoutRacesEveryLoadSeesTheLatestWrite) {
  for (unsigned count = 0; count < 4; ++count) {
    auto [trial, expected] = orderly_traffic(dice);
    trial.timing = timing;
    trial.sanitize = count == 1;
    const Outcome outcome = count == 0 ? run_every_way(trial) : run(trial, {.threads = count});
    ASSERT_FALSE(outcome.fault) << outcome.fault->what() << "\n" << describe(trial);
    ASSERT_EQ(outcome.record.count("findings"), 0)
        << outcome.record.at("findings") << describe(trial);
    ASSERT_EQ(outcome.memory, expected) << describe(trial);
  }
}

TEST_P(RandomTraffic, RacesEndTheSameHoweverTheyAreSimulated) {
  for (unsigned count = timing == Timing::timed ? 1 : 4; count > 0; --count) {
    const Trial trial = racy_traffic(dice, timing);
    const std::optional<Fault> fault = run_every_way(trial).fault;
    if (!fault) continue;
    EXPECT_THAT(fault->kind(), testing::AnyOf(FaultKind::trap, FaultKind::cycle_limit))
        << fault->what() << "\n"
        << describe(trial);
  }
}

// Lowering, calls and reconvergence must all wait for a value that comes only with its reply.
TEST_P(RandomTraffic, ProgramsComputeTheSameWithLoadsThatTakeEffectAtL2) {
  constexpr unsigned kBlocks = 3;
  constexpr unsigned kThreads = 40;
  const RandomKernel kernel(dice.below(1U << 30), {.statements = 20, .gotos = true});
  const std::string policy = dice.pick({"its", "ipdom", "dual_path", "thread_frontier", "none"});
  Settings machine = random_machine(dice) + Settings{"reconvergence.policy=" + policy};
  if (policy == "dual_path") machine.emplace_back("compaction.policy=none");
  const Trial trial{.ptx = replaced(replaced(kernel.ptx(), "ld.global.", "ld.global.cg."), "ld.u32",
                                    "ld.volatile.u32"),
                    .machine = machine,
                    .shape = {{kBlocks}, {kThreads}},
                    .words = kBlocks * kThreads * RandomKernel::kWordsPerThread};
  EXPECT_EQ(run(trial, {.threads = 2}).memory, kernel.expected(kBlocks * kThreads, 0))
      << describe(trial);
}

}  // namespace
}  // namespace heddle::test
