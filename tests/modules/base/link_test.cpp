#include <gmock/gmock.h>
#include <sysc/communication/sc_port.h>
#include <sysc/kernel/sc_simcontext.h>

#include "modules/base/call.hpp"
#include "tests/harness/bench.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

class LinkTest : public testing::TestWithParam<std::string> {
 protected:
  Bench bench{{GetParam()}};
  Source<int>& source = bench.add<Source<int>>();

  void send_all_at(Cycle cycle, int count) {
    for (int i = 0; i < count; ++i) source.send(cycle, i);
  }
};

INSTANTIATE_TEST_SUITE_P(EveryMode, LinkTest,
                         testing::Values("simulator.sleep=true", "simulator.sleep=false",
                                         "simulator.process_per_unit=true",
                                         "simulator.tick_order_seed=7"));

TEST_P(LinkTest, AMessageArrivesAfterTheLatency) {
  const auto& sink = bench.watch(source.out, {.latency = 3});
  source.send(5, 42);
  bench.run();
  EXPECT_THAT(sink.cycles, ElementsAre(8));
  EXPECT_THAT(sink.messages, ElementsAre(42));
}

TEST_P(LinkTest, WithoutLatencyALaterStageSeesItInTheSameCycle) {
  const auto& sink = bench.watch(source.out, {.latency = 0});
  source.send(5, 1);
  bench.run();
  EXPECT_THAT(sink.cycles, ElementsAre(5));
}

TEST_P(LinkTest, ALatencyBeyondTheTimingWheelIsExact) {
  const auto& sink = bench.watch(source.out, {.latency = 5000});
  source.send(300, 1);
  bench.run();
  EXPECT_THAT(sink.cycles, ElementsAre(5300));
}

TEST_P(LinkTest, ASlotIsFreeOneCycleAfterThePop) {
  auto& sink = bench.watch(source.out, {.latency = 1, .capacity = 2});
  sink.hold_until(10);
  send_all_at(0, 5);
  bench.run();
  // Popped at 10, so free at 11; those arrive and are popped at 12, so free at 13.
  EXPECT_THAT(source.pushed_at, ElementsAre(0, 0, 11, 11, 13));
  EXPECT_THAT(sink.messages, ElementsAre(0, 1, 2, 3, 4));
}

TEST_P(LinkTest, StorageGrowsToExactlyTheCapacityAndKeepsTheOrder) {
  auto& sink = bench.watch(source.out, {.latency = 4, .capacity = 5});
  // The ring has turned and is partly empty when the burst comes.
  for (int i = 0; i < 3; ++i) source.send(Cycle{3} * i, i);
  for (int i = 3; i < 9; ++i) source.send(8, i);
  bench.run();
  // Message 2 holds its slot from 6 to 11. Message 1, popped at 7, has just freed its own.
  EXPECT_THAT(source.pushed_at, ElementsAre(0, 3, 6, 8, 8, 8, 8, 11, 13));
  EXPECT_THAT(sink.messages, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8));
}

TEST_P(LinkTest, AReaderOfSeveralLinksTakesEachMessageWhenItArrives) {
  auto& sink = bench.watch(source.out, {.latency = 9});
  auto& other = bench.add<Source<int>>();
  connect(other.out, sink.in, {.latency = 2});
  source.send(0, 1);
  source.send(1, 2);
  other.send(3, 3);
  other.send(20, 4);
  bench.run();
  EXPECT_THAT(sink.cycles, ElementsAre(5, 9, 10, 22));
  EXPECT_THAT(sink.messages, ElementsAre(3, 1, 2, 4));
}

TEST_P(LinkTest, APushWithoutRoomIsAnError) {
  bench.watch(source.out, {.latency = 1, .capacity = 2});
  bench.domain.elaborate();
  source.out->push(0, 1);
  source.out->push(0, 2);
  EXPECT_THROW(source.out->push(0, 3), std::logic_error);
}

TEST_P(LinkTest, APortWithoutALinkIsNamed) {
  EXPECT_THAT([&] { bench.run(); },
              testing::ThrowsMessage<std::logic_error>(testing::StrEq("unit0.out has no link")));
}

TEST_P(LinkTest, BetweenPartitionsTheCreditTravelsBack) {
  Sink<int> sink("far", bench.domain.new_site());
  connect(source.out, sink.in, {.latency = 20, .capacity = 1});
  send_all_at(0, 3);
  bench.run();
  EXPECT_THAT(sink.cycles, ElementsAre(20, 60, 100));
}

TEST_P(LinkTest, ARunCanBeResumed) {
  const auto& sink = bench.watch(source.out, {.latency = 7});
  source.send(2, 1);
  bench.run(9);
  EXPECT_TRUE(sink.cycles.empty());
  EXPECT_FALSE(bench.domain.idle());
  bench.run(10);
  EXPECT_THAT(sink.cycles, ElementsAre(9));
  EXPECT_TRUE(bench.domain.idle());
}

TEST(Connect, WithAProcessPerUnitEachPortIsABoundSystemcPort) {
  Bench bench({"simulator.process_per_unit=true"});
  auto& source = bench.add<Source<int>>();
  bench.watch(source.out);
  bench.run();
  const auto* port = dynamic_cast<sc_core::sc_port_base*>(sc_core::sc_find_object("unit0.out"));
  ASSERT_NE(port, nullptr);
  EXPECT_EQ(port->get_interface(), source.out.operator->());
}

struct Service : sc_core::sc_interface {};

struct Server : CalledUnit, Service {
  Server(const sc_core::sc_module_name& module_name, const Site& site)
      : CalledUnit(module_name, site, Stage::execute) {}
  Call<Service> next{"next"};
};

TEST(Connect, WithAProcessPerUnitACallGoesThroughASystemcPortToo) {
  Bench bench({"simulator.process_per_unit=true"});
  auto& server = bench.add<Server>();
  connect(server.next, server);
  bench.run();
  const auto* port = dynamic_cast<sc_core::sc_port_base*>(sc_core::sc_find_object("unit0.next"));
  ASSERT_NE(port, nullptr);
  EXPECT_EQ(port->get_interface(), &*server.next);
}

TEST(Connect, RefusesACallToAnotherPartition) {
  Bench bench;
  Server far("far", bench.domain.new_site());
  EXPECT_THROW(connect(bench.add<Server>().next, far), std::logic_error);
}

TEST(Connect, RefusesALinkWithoutLatencyToAnEarlierStage) {
  struct Relay : Unit {
    Relay(const sc_core::sc_module_name& module_name, const Site& site)
        : Unit(module_name, site, Stage::execute) {}
    void tick(Cycle /*now*/) override {}
    Input<int> in{"in"};
    Output<int> out{"out"};
  };
  Bench bench;
  auto& relay = bench.add<Relay>();
  EXPECT_THROW(connect(relay.out, relay.in, {.latency = 0}), std::logic_error);
}

}  // namespace
}  // namespace heddle::test
