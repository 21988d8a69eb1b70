#include "modules/register_file/register_file.hpp"

#include <gmock/gmock.h>

#include <deque>

#include "tests/harness/bench.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

/// Operations that name physical registers.
class Script {
 public:
  InFlight reading(std::initializer_list<uint32_t> registers, Pipe pipe = Pipe::integer) {
    Operation& operation = make(registers);
    operation.read_count = registers.size();
    operation.pipe = pipe;
    operation.summarize_rows();
    return {.operation = &operation};
  }

  InFlight writing(std::initializer_list<uint32_t> registers, uint16_t tag = 0) {
    Operation& operation = make(registers);
    operation.destination_count = registers.size();
    operation.summarize_rows();
    return {.operation = &operation, .warp = tag};
  }

 private:
  Operation& make(std::initializer_list<uint32_t> registers) {
    std::vector<Row>& rows = rows_.emplace_back();
    for (const uint32_t index : registers) rows.emplace_back(Row::Kind::general, index);
    return operations_.emplace_back(Operation{.rows = rows.data(), .guard = {}});
  }

  std::deque<std::vector<Row>> rows_;
  std::deque<Operation> operations_;
};

struct ReadBench : Bench, Script {
  using Bench::Bench;

  OperandCollectors& collectors = add<OperandCollectors>();
  Source<InFlight>& in = drive(collectors.issued);
  Sink<InFlight>& integer = watch(collectors.collected, collectors.output_timing());
  Sink<InFlight>& fp32 = watch(collectors.collected, collectors.output_timing());
  Sink<BankBacklog>& backlog = watch(collectors.backlog);
};

TEST(OperandCollectors, VoltaConflictsOnlyWhenThreeOperandsShareABank) {
  ReadBench bench;
  bench.in.send(0, bench.reading({0, 2, 1}));
  bench.in.send(10, bench.reading({0, 2, 4}));
  const Statistics counters = bench.run();
  ASSERT_THAT(bench.integer.cycles, ElementsAre(0, 11));
  EXPECT_EQ(bench.integer.messages[1].head_start, 1);
  EXPECT_EQ(counters["register_file.reads"], 6);
  EXPECT_EQ(counters["register_file.bank_conflicts"], 1);
  EXPECT_TRUE(bench.backlog.cycles.empty());
}

TEST(OperandCollectors, ALaterOperationQueuesBehindAnEarlierOnesReads) {
  ReadBench bench({"register_file.banks=3", "register_file.read_ports=1"});
  bench.in.send(0, bench.reading({0, 3, 6}));           // Bank 0 in cycles 0, 1 and 2.
  bench.in.send(1, bench.reading({1, 2}, Pipe::fp32));  // Other banks: it overtakes.
  bench.in.send(2, bench.reading({9, 1}, Pipe::fp32));  // Bank 0 in cycle 3.
  EXPECT_EQ(bench.run()["register_file.bank_conflicts"], 3);
  EXPECT_THAT(bench.integer.cycles, ElementsAre(2));
  ASSERT_THAT(bench.fp32.cycles, ElementsAre(1, 3));
  EXPECT_EQ(bench.fp32.messages[1].head_start, 0);
  ASSERT_THAT(bench.backlog.cycles, ElementsAre(2));
  EXPECT_EQ(bench.backlog.messages[0].until, 3);
}

struct WriteBench : Bench, Script {
  WriteBench() : Bench({"register_file.write_ports=1"}) {}

  std::vector<unsigned> tags() const {
    std::vector<unsigned> all;
    all.reserve(out.messages.size());
    for (const InFlight& message : out.messages) all.push_back(message.warp);
    return all;
  }

  WriteBack& write_back = add<WriteBack>();
  Source<InFlight>& first = drive(write_back.results, {.latency = 0, .capacity = 1});
  Source<InFlight>& second = drive(write_back.results, {.latency = 0, .capacity = 1});
  Sink<InFlight>& out = watch(write_back.completed, {.latency = 1});
  Sink<InFlight>& guards = watch(write_back.guards, write_back.guard_timing());
};

TEST(WriteBack, DifferentBanksAreWrittenTogether) {
  WriteBench bench;
  bench.first.send(5, bench.writing({0}));
  bench.second.send(5, bench.writing({1}));
  EXPECT_EQ(bench.run()["register_file.write_conflicts"], 0);
  EXPECT_THAT(bench.out.cycles, ElementsAre(6, 6));
}

TEST(WriteBack, TheResultThatHasWaitedGoesFirstAndALoserHoldsUpItsUnit) {
  WriteBench bench;
  bench.first.send(0, bench.writing({0}, 1));
  bench.first.send(1, bench.writing({0}, 3));
  bench.second.send(0, bench.writing({2}, 2));
  bench.second.send(1, bench.writing({2}, 4));
  EXPECT_EQ(bench.run()["register_file.write_conflicts"], 3);
  EXPECT_THAT(bench.tags(), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(bench.out.cycles, ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(bench.second.pushed_at, ElementsAre(0, 2));
}

TEST(WriteBack, AWideResultKeepsItsBanks) {
  WriteBench bench;
  bench.first.send(0, bench.writing({0, 1, 2, 3}));
  bench.second.send(1, bench.writing({5}));
  EXPECT_EQ(bench.run()["register_file.writes"], 5);
  EXPECT_THAT(bench.out.cycles, ElementsAre(1, 3));
}

}  // namespace
}  // namespace heddle::test
