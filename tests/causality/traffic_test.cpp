#include "tests/causality/traffic.hpp"

#include <gtest/gtest.h>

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
    const Outcome outcome = count == 0 ? run_every_way(trial) : run(trial, {.threads = count});
    ASSERT_FALSE(outcome.fault) << outcome.fault->what() << "\n" << describe(trial);
    ASSERT_EQ(outcome.memory, expected) << describe(trial);
  }
}

TEST_P(RandomTraffic, RacesEndTheSameHoweverTheyAreSimulated) {
  Trial trial = racy_traffic(dice);
  trial.timing = timing;
  const Outcome outcome = run_every_way(trial);
  EXPECT_FALSE(outcome.fault) << outcome.fault->what() << "\n" << describe(trial);
}

}  // namespace
}  // namespace heddle::test
