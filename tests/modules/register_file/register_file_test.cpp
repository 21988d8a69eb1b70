#include "modules/register_file/register_file.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <deque>
#include <map>
#include <random>

#include "modules/execute/execution_units.hpp"
#include "tests/harness/bench.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using Registers = std::vector<uint32_t>;

struct FileBench : Bench {
  explicit FileBench(const Settings& settings = {})
      : Bench(Settings{"lanes.int=32", "lanes.fp32=32"} + settings) {
    connect(file.units, add<ExecutionUnits>());
    file.serve(scheduler);
  }

  /// An operation that names physical registers.
  Operation& make(const Registers& writes, const Registers& reads, Pipe pipe = Pipe::integer) {
    std::vector<Row>& own = rows.emplace_back();
    for (const uint32_t index : writes) own.emplace_back(Row::Kind::general, index);
    for (const uint32_t index : reads) own.emplace_back(Row::Kind::general, index);
    Operation& operation =
        operations.emplace_back(Operation{.rows = own.data(),
                                          .destination_count = static_cast<uint8_t>(writes.size()),
                                          .read_count = static_cast<uint8_t>(reads.size()),
                                          .guard = {},
                                          .pipe = pipe});
    operation.summarize();
    return operation;
  }

  void send_at(Cycle cycle, const Operation& operation) {
    scheduler.at(cycle, [&](Cycle now) { file.send({.operation = &operation}, now); });
  }

  RegisterFile& file = add<RegisterFile>();
  Caller& scheduler = add<Caller>();
  Sink<InFlight>& shuffles = watch(file.collected, file.output_timing());
  Sink<InFlight>& accesses = watch(file.collected, file.output_timing());
  std::deque<std::vector<Row>> rows;
  std::deque<Operation> operations;
};

TEST(ReadPorts, VoltaConflictsOnlyWhenThreeOperandsShareABank) {
  FileBench bench;
  bench.send_at(0, bench.make({}, {0, 2, 1}, Pipe::memory));
  bench.send_at(10, bench.make({}, {0, 2, 4}, Pipe::memory));
  const Statistics counters = bench.run();
  ASSERT_THAT(bench.accesses.cycles, ElementsAre(0, 11));
  EXPECT_EQ(bench.accesses.messages[1].head_start, 1);
  EXPECT_EQ(counters["register_file.reads"], 6);
  EXPECT_EQ(counters["register_file.bank_conflicts"], 1);
  EXPECT_EQ(bench.file.backlog_until(), 0);
}

TEST(ReadPorts, ALaterOperationQueuesBehindAnEarlierOnesReads) {
  FileBench bench({"register_file.banks=3", "register_file.read_ports=1"});
  bench.send_at(0, bench.make({}, {0, 3, 6}, Pipe::shuffle));  // Bank 0 in cycles 0, 1 and 2.
  bench.send_at(1, bench.make({}, {1, 2}, Pipe::memory));      // Other banks: it overtakes.
  bench.send_at(2, bench.make({}, {9, 1}, Pipe::memory));      // Bank 0 in cycle 3.
  EXPECT_EQ(bench.run()["register_file.bank_conflicts"], 3);
  EXPECT_THAT(bench.shuffles.cycles, ElementsAre(2));
  ASSERT_THAT(bench.accesses.cycles, ElementsAre(1, 3));
  EXPECT_EQ(bench.accesses.messages[1].head_start, 0);
  EXPECT_EQ(bench.file.backlog_until(), 4);
}

TEST(ReadPorts, ReadingItsOwnOperandsIsPartOfTheLatency) {
  FileBench bench({"register_file.read_ports=1"});
  EXPECT_EQ(bench.file.run(bench.make({1}, {0, 2, 4}), 0), 4);
  // Its one read waits until cycle 3 for the other operation's.
  EXPECT_EQ(bench.file.run(bench.make({3}, {6}, Pipe::fp32), 1), 3 + 4);
}

TEST(OperandCollectors, OneIsFreeACycleAfterItsOperationStarts) {
  FileBench bench({"lanes.fp64=8"});  // They start in cycles 0, 4, 8 and 12.
  const Operation& operation = bench.make({}, {}, Pipe::fp64);
  std::vector<Cycle> issued;
  for (Cycle now = 0; issued.size() < 4; now = std::max(now + 1, bench.file.room_at(Pipe::fp64))) {
    bench.file.run(operation, now);
    issued.push_back(now);
  }
  EXPECT_THAT(issued, ElementsAre(0, 1, 2, 5));
  EXPECT_EQ(bench.file.room_at(Pipe::integer), 0);
}

TEST(OperandCollectors, ASharedUnitSaysWhenItHasMadeRoom) {
  FileBench bench({"register_file.collectors=1"});
  bench.accesses.hold_until(30);
  bench.send_at(5, bench.make({}, {}, Pipe::memory));
  bench.run(30);
  EXPECT_EQ(bench.file.room_at(Pipe::memory), kNever);
  bench.run();
  EXPECT_EQ(bench.file.room_at(Pipe::memory), 31);
  EXPECT_THAT(bench.scheduler.ticks, ElementsAre(5, 31));
}

const Settings kOnePort = {"register_file.write_ports=1", "latency.fp32=3"};

TEST(WritePorts, DifferentBanksAreWrittenTogether) {
  FileBench bench(kOnePort);
  EXPECT_EQ(bench.file.run(bench.make({0}, {}), 0), 4);
  EXPECT_EQ(bench.file.run(bench.make({1}, {}, Pipe::fp32), 1), 4);
  EXPECT_EQ(bench.run()["register_file.write_conflicts"], 0);
}

TEST(WritePorts, TheFirstToBookHasThePortAndALoserHoldsUpItsUnit) {
  FileBench bench(kOnePort);
  EXPECT_EQ(bench.file.run(bench.make({0}, {}), 0), 4);
  EXPECT_EQ(bench.file.run(bench.make({2}, {}, Pipe::fp32), 1), 5);
  EXPECT_EQ(bench.file.run(bench.make({1}, {}, Pipe::fp32), 2), 6);
  // A load that was due in cycle 3 finds its bank taken in 3 and 4.
  EXPECT_EQ(bench.file.write_back(bench.make({4}, {}, Pipe::memory), 4), 6);
  EXPECT_EQ(bench.run()["register_file.write_conflicts"], 1 + 2);
}

TEST(WritePorts, AWideResultKeepsItsBanks) {
  FileBench bench(kOnePort);
  EXPECT_EQ(bench.file.write_back(bench.make({0, 1, 2, 3}, {}), 1), 1);
  EXPECT_EQ(bench.file.write_back(bench.make({5}, {}), 2), 3);
  EXPECT_EQ(bench.run()["register_file.writes"], 5);
}

TEST(WritePorts, AGuardIsUsableLater) {
  FileBench bench({"latency.guard=9"});
  Operation& operation = bench.make({}, {});
  operation.sets_guard = true;
  EXPECT_EQ(bench.file.run(operation, 0), 4 + 9);
}

/// The rule of write_ports.hpp, with a count for every cycle and bank.
struct PlainWritePorts {
  Cycle book(const Registers& registers, Cycle due) {
    const auto is_full = [&](uint32_t r, Cycle cycle) {
      return taken[{cycle, r % banks}] == ports;
    };
    while (std::ranges::any_of(registers, [&](uint32_t r) { return is_full(r, due); })) ++due;
    for (const uint32_t r : registers) {
      Cycle cycle = due;
      while (is_full(r, cycle)) ++cycle;
      ++taken[{cycle, r % banks}];
    }
    return due + 1;
  }

  unsigned banks;
  unsigned ports;
  std::map<std::pair<Cycle, unsigned>, unsigned> taken{};
};

TEST(WritePorts, KeepToTheRuleWithAnyNumberOfBanks) {
  std::mt19937 random(1);
  for (const unsigned banks : {1U, 2U, 3U, 4U, 8U, 12U, 64U}) {
    for (const unsigned ports : {1U, 2U, 16U}) {
      FileBench bench({"register_file.banks=" + std::to_string(banks),
                       "register_file.write_ports=" + std::to_string(ports)});
      CounterSet counters;
      WritePorts quick(bench.config, counters);
      PlainWritePorts plain{banks, ports};
      for (Cycle now = 1; now < 1500; now += random() % 8) {
        Registers registers(random() % 50 == 0 ? 40 : random() % 5);
        for (uint32_t& index : registers) index = random() % 100;
        // Ever further ahead, so that the calendar grows while it holds bookings.
        const Cycle due = now - 1 + random() % 2 * (random() % (1 + now / 4));
        ASSERT_EQ(quick.book(bench.make(registers, {}), due, now).usable_at,
                  plain.book(registers, due))
            << banks << " banks, " << ports << " ports, cycle " << now;
      }
    }
  }
}

}  // namespace
}  // namespace heddle::test
