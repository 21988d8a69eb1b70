// The contract of register_file.hpp, which every model must keep. Unless a test says otherwise
// there are 2 banks with 2 read and 2 write ports, and arithmetic takes 4 cycles.
#include "modules/register_file/register_file.hpp"

#include <gmock/gmock.h>

#include "modules/execute/execution_units.hpp"
#include "tests/harness/bench.hpp"
#include "tests/harness/operations.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

struct ScriptedScheduler : Caller {
  using Caller::Caller;

  void tick(Cycle now) override {
    results.for_each_ready(now, [&](unsigned /*index*/, Link<InFlight>& link) {
      while (link.ready(now)) write_back(link.pop(now), now);
    });
    Caller::tick(now);
  }
  void write_back(const InFlight& message, Cycle now) {
    usable.at(message.warp) = file->write_back(message, now);
  }

  Call<Operands> file{"file"};
  Inputs<InFlight> results{"results"};
  std::vector<Cycle> usable;  ///< Each operation comes from a warp of its own.
};

struct FileBench : Bench, Operations {
  explicit FileBench(const std::string& model, const Settings& settings = {})
      : Bench(Settings{"register_file.model=" + model, "lanes.int=32", "lanes.fp32=32"} +
              settings) {
    connect(scheduler.file, *file);
    connect(file->units, add<ExecutionUnits>());
    connect(file->results, scheduler.results);
    file->serve(scheduler);
  }

  InFlight next_message(const Operation& operation) {
    scheduler.usable.push_back(kNever);
    return {.operation = &operation, .warp = static_cast<uint16_t>(scheduler.usable.size() - 1)};
  }

  void issue(Cycle cycle, const Operation& operation) {
    scheduler.at(cycle, [this, message = next_message(operation)](Cycle now) {
      const Operation& issued = *message.operation;
      ASSERT_LE(file->room_at(issued.pipe), now);
      if (!file->has_own_unit(issued.pipe)) return file->send(message, now);
      scheduler.usable[message.warp] = file->run(issued, {message.warp}, now);
    });
  }

  /// A load whose result is due in the cycle before.
  void come_back(Cycle cycle, const Registers& writes) {
    scheduler.at(cycle, [this, message = next_message(make(writes, {}, Pipe::memory))](Cycle now) {
      scheduler.write_back(message, now);
    });
  }

  const std::unique_ptr<RegisterFile> file = RegisterFile::create("file", site);
  ScriptedScheduler& scheduler = add<ScriptedScheduler>();
  Sink<InFlight>& shuffles = watch(file->to_shuffle, file->output_timing());
  Sink<InFlight>& accesses = watch(file->to_memory, file->output_timing());
};

std::vector<std::string> models() {
  std::vector<std::string> names;
  for (const Choice& choice : Registry<RegisterFileModel>::choices()) names.push_back(choice.name);
  return names;
}

using EveryRegisterFile = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Models, EveryRegisterFile, testing::ValuesIn(models()),
                         [](const auto& model) { return model.param; });

TEST_P(EveryRegisterFile, ConflictsOnlyWhenThreeOperandsShareABank) {
  FileBench bench(GetParam());
  bench.issue(0, bench.make({}, {0, 2, 1}, Pipe::memory));
  bench.issue(10, bench.make({}, {0, 2, 4}, Pipe::memory));
  const Statistics counters = bench.run();
  ASSERT_THAT(bench.accesses.cycles, ElementsAre(0, 11));
  EXPECT_EQ(bench.accesses.messages[1].head_start, 1);
  EXPECT_EQ(counters["register_file.reads"], 6);
  EXPECT_EQ(counters["register_file.bank_conflicts"], 1);
  EXPECT_EQ(bench.file->backlog_until(), 0);
}

TEST_P(EveryRegisterFile, ALaterOperationQueuesBehindAnEarlierOnesReads) {
  FileBench bench(GetParam(), {"register_file.banks=3", "register_file.read_ports=1"});
  bench.issue(0, bench.make({}, {0, 3, 6}, Pipe::shuffle));  // Bank 0 in cycles 0, 1 and 2.
  bench.issue(1, bench.make({}, {1, 2}, Pipe::memory));      // Other banks: it overtakes.
  bench.issue(2, bench.make({}, {9, 1}, Pipe::memory));      // Bank 0 in cycle 3.
  EXPECT_EQ(bench.run()["register_file.bank_conflicts"], 3);
  EXPECT_THAT(bench.shuffles.cycles, ElementsAre(2));
  ASSERT_THAT(bench.accesses.cycles, ElementsAre(1, 3));
  EXPECT_EQ(bench.accesses.messages[1].head_start, 0);
  EXPECT_EQ(bench.file->backlog_until(), 4);
}

TEST_P(EveryRegisterFile, ReadingItsOwnOperandsIsPartOfTheLatency) {
  FileBench bench(GetParam(), {"register_file.read_ports=1"});
  bench.issue(0, bench.make({1}, {0, 2, 4}));
  bench.issue(1, bench.make({3}, {6}, Pipe::fp32));  // Its one read waits until cycle 3.
  bench.run();
  EXPECT_THAT(bench.scheduler.usable, ElementsAre(4, 3 + 4));
}

TEST_P(EveryRegisterFile, APipesOperationsStartInOrder) {
  FileBench bench(GetParam(), {"register_file.read_ports=1"});
  bench.issue(0, bench.make({}, {0, 2, 4}));  // It starts in cycle 2.
  bench.issue(1, bench.make({}, {1}));        // It has its operand at once.
  bench.run();
  EXPECT_THAT(bench.scheduler.usable, ElementsAre(4, 3 + 4));
}

TEST_P(EveryRegisterFile, ACollectorIsFreeACycleAfterItsOperationStarts) {
  FileBench bench(GetParam(), {"lanes.fp64=8"});  // They start in cycles 0, 4 and 8.
  for (const Cycle cycle : {0, 1, 2}) bench.issue(cycle, bench.make({}, {}, Pipe::fp64));
  bench.run(4);
  EXPECT_GT(bench.file->room_at(Pipe::fp64), 4);
  EXPECT_EQ(bench.file->room_at(Pipe::integer), 0);
  bench.run(5);
  EXPECT_EQ(bench.file->room_at(Pipe::fp64), 5);
}

TEST_P(EveryRegisterFile, ASharedUnitSaysWhenItHasMadeRoom) {
  FileBench bench(GetParam(), {"register_file.collectors=1"});
  bench.accesses.hold_until(30);
  bench.issue(5, bench.make({}, {}, Pipe::memory));
  bench.run(30);
  EXPECT_EQ(bench.file->room_at(Pipe::memory), kNever);
  bench.run();
  EXPECT_EQ(bench.file->room_at(Pipe::memory), 31);
  EXPECT_THAT(bench.scheduler.ticks, ElementsAre(5, 31));
}

const Settings kOnePort = {"register_file.write_ports=1", "latency.fp32=3"};

TEST_P(EveryRegisterFile, DifferentBanksAreWrittenTogether) {
  FileBench bench(GetParam(), kOnePort);
  bench.issue(0, bench.make({0}, {}));
  bench.issue(1, bench.make({1}, {}, Pipe::fp32));
  EXPECT_EQ(bench.run()["register_file.write_conflicts"], 0);
  EXPECT_THAT(bench.scheduler.usable, ElementsAre(4, 4));
}

TEST_P(EveryRegisterFile, AResultThatFindsNoPortHoldsUpItsUnit) {
  FileBench bench(GetParam(), kOnePort);
  bench.issue(0, bench.make({0}, {}));
  bench.issue(1, bench.make({2}, {}, Pipe::fp32));
  bench.issue(2, bench.make({1}, {}, Pipe::fp32));
  bench.come_back(4, {4});  // It finds its bank taken in cycles 3 and 4.
  EXPECT_EQ(bench.run()["register_file.write_conflicts"], 1 + 2);
  EXPECT_THAT(bench.scheduler.usable, ElementsAre(4, 5, 6, 6));
}

TEST_P(EveryRegisterFile, AWideResultKeepsItsBanks) {
  FileBench bench(GetParam(), kOnePort);
  bench.come_back(1, {0, 1, 2, 3});
  bench.come_back(2, {5});
  EXPECT_EQ(bench.run()["register_file.writes"], 5);
  EXPECT_THAT(bench.scheduler.usable, ElementsAre(1, 3));
}

TEST_P(EveryRegisterFile, AGuardIsUsableLater) {
  FileBench bench(GetParam(), {"latency.guard=9"});
  Operation& operation = bench.make({}, {});
  operation.sets_guard = true;
  bench.issue(0, operation);
  bench.run();
  EXPECT_THAT(bench.scheduler.usable, ElementsAre(4 + 9));
}

TEST(RegisterFileModels, GiveAWritePortToTheFirstToIssueOrToTheFirstToStart) {
  const auto usable = [](const std::string& model) {
    FileBench bench(
        model, {"register_file.write_ports=1", "lanes.fp64=8", "latency.fp64=8", "latency.int=10"});
    bench.issue(0, bench.make({}, {}, Pipe::fp64));
    bench.issue(1, bench.make({0}, {}, Pipe::fp64));  // It can start in cycle 4, and write in 11.
    bench.issue(2, bench.make({2}, {}));              // It can start at once, and write in 11.
    bench.run();
    return bench.scheduler.usable;
  };
  EXPECT_THAT(usable("booked"), ElementsAre(8, 12, 13));
  EXPECT_THAT(usable("arbitrated"), ElementsAre(8, 13, 12));
}

}  // namespace
}  // namespace heddle::test
