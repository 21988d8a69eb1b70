#include "runtime/results/record/record.hpp"

#include <gmock/gmock.h>
#include <malloc.h>

#include <nlohmann/json.hpp>

#include "tests/harness/gpu.hpp"
#include "tests/harness/workspace.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

LaunchResult small_launch(Timing timing) {
  return TestGpu().run(kernel_with("mov.u32 %r0, %tid.x; shfl.sync.up.b32 %r1, %r0, 1, 0, -1;"), {},
                       {}, timing);
}

std::vector<RecordedLaunch> launches_of(const Record& record) {
  std::vector<RecordedLaunch> all;
  record.for_each_launch([&](const RecordedLaunch& launch) { all.push_back(launch); });
  return all;
}

TEST(Record, GivesEachLaunchBackWithZerosForWhatOnlyOthersHave) {
  constexpr CounterInfo kBins{"bins", "", "", Merge::sum, true};
  constexpr CounterInfo kDepth{"depth", "", "", Merge::max};
  const std::vector<uint64_t> bins = {0, 128, 0, UINT64_MAX};
  LaunchResult first = small_launch(Timing::functional);
  LaunchResult second = first;
  second.number = 5;
  first.statistics.add(kDepth, 5);
  second.statistics.add(kDepth, 3);
  second.statistics.add(kBins, bins);
  Record record;
  record.add(second);
  record.add(first);

  const std::vector<RecordedLaunch> all = launches_of(record);
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[0].statistics["depth"], 5);
  EXPECT_THAT(all[0].statistics.bins("bins"), ElementsAre(0, 0, 0, 0));
  EXPECT_EQ(all[1].statistics["depth"], 3);
  EXPECT_THAT(all[1].statistics.bins("bins"), testing::ElementsAreArray(bins));
  EXPECT_TRUE(all[1].statistics.contains("cycles"));
  EXPECT_EQ(record.sums.total()["depth"], 5);
}

TEST(Record, ItsJsonInPiecesIsWhatTheLibraryPrintsAtOnce) {
  const Workspace folder;
  Record record;
  record.target = "two\nlines";
  const auto check = [&](size_t launches) {
    write_json(folder.path("record.json"), record);
    const auto whole = nlohmann::ordered_json::parse(folder.read("record.json"));
    EXPECT_EQ(whole.at("kernels").size(), launches);
    EXPECT_EQ(folder.read("record.json"), whole.dump(2) + "\n");
    EXPECT_EQ(to_json(record), whole.dump(2) + "\n");
  };
  check(0);
  record.add(small_launch(Timing::functional));
  record.add(small_launch(Timing::timed));
  check(2);
}

TEST(Record, DoesNotGrowWithItsLaunchesAndLosesNone) {
  constexpr uint64_t kLaunches = 40'000;
  const auto heap_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  LaunchResult launch = small_launch(Timing::functional);
  Record record;
  const auto add = [&](uint64_t number) {
    launch.number = number;
    launch.grid.x = number + 1;
    record.add(launch);
  };
  for (uint64_t number = 1; number < kLaunches / 2; ++number) add(number);
  const size_t halfway = heap_bytes();
  for (uint64_t number = kLaunches / 2; number < kLaunches; ++number) add(number);
  add(0);  // It has outlasted all the others.
  EXPECT_LT(heap_bytes(), halfway + kLaunches / 2);

  uint64_t in_order = 0;
  record.for_each_launch(
      [&](const RecordedLaunch& each) { in_order += each.grid.x == in_order + 1 ? 1 : 0; });
  EXPECT_EQ(in_order, kLaunches);
  EXPECT_THAT(summary(record), testing::ContainsRegex("x35904 +various"));  // All but 4,096.
}

}  // namespace
}  // namespace heddle::test
