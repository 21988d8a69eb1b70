// What every bundled policy, of every kind, must keep to.
#include <gmock/gmock.h>

#include <map>

#include "tests/policies/workout.hpp"

namespace heddle::test {
namespace {

Settings every_bundled_policy() {
  Settings all;
  for (const char* key : kPolicyKeys) {
    for (const Choice& choice :
         dynamic_cast<const ChoiceParameter&>(*Parameter::find(key)).choices()) {
      if (choice.help != kForTheTest) all.push_back(std::string(key) + "=" + choice.name);
    }
  }
  return all;
}

std::map<std::string_view, std::vector<uint64_t>> values_of(const Statistics& statistics) {
  std::map<std::string_view, std::vector<uint64_t>> all;
  for (const auto& [name, entry] : statistics.entries())
    all[name].assign(entry.values.begin(), entry.values.end());
  return all;
}

class Contract : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Policies, Contract, testing::ValuesIn(every_bundled_policy()),
                         [](const auto& policy) {
                           std::string name = policy.param;
                           std::ranges::replace_if(
                               name, [](char c) { return c == '.' || c == '='; }, '_');
                           return name;
                         });

TEST_P(Contract, KeepsTheAnswerAndTheSlotsAndRepeatsHoweverItIsSimulated) {
  const Workout plain({GetParam()});
  EXPECT_EQ(plain.sums, Workout::expected_sums());
  const Statistics& counters = plain.result.statistics;
  uint64_t slots = counters["issue_slots.issued"];
  for (const auto& [name, entry] : counters.entries())
    slots += name.starts_with("issue_slots.stalls.") ? entry.values[0] : 0;
  EXPECT_EQ(slots, counters["issue_slots.total"]);

  for (const char* way : {"simulator.sleep=false", "simulator.run_ahead=false"})
    EXPECT_EQ(values_of(Workout({GetParam(), way}).result.statistics), values_of(counters)) << way;
  EXPECT_EQ(values_of(Workout({GetParam()}, 3).result.statistics), values_of(counters));
}

}  // namespace
}  // namespace heddle::test
