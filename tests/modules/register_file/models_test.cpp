// Holds the booked register file to its oracle, the arbitrated one, on seeded random inputs.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "modules/register_file/arbitrated/result_bus.hpp"
#include "modules/register_file/booked/write_ports.hpp"
#include "tests/harness/gpu.hpp"
#include "tests/harness/operations.hpp"
#include "tests/harness/random_kernel.hpp"

namespace heddle::test {
namespace {

using Counters = std::map<std::string, std::vector<uint64_t>>;

TEST(RegisterFileModels, TheCalendarBooksWhatTheResultBusWould) {
  std::mt19937 random(1);
  for (const unsigned count : {1U, 2U, 3U, 4U, 8U, 12U, 64U}) {
    for (const unsigned ports : {1U, 2U, 16U}) {
      CounterSet counters;
      Banks banks(make_config({fmt::format("register_file.banks={}", count),
                               fmt::format("register_file.write_ports={}", ports)}),
                  counters);
      WritePorts calendar(banks);
      ResultBus bus(banks);
      Operations operations;
      for (Cycle now = 1; now < 1500; now += random() % 8) {
        Registers registers(random() % 50 == 0 ? 40 : random() % 5);
        for (uint32_t& index : registers) index = random() % 100;
        const Operation& operation = operations.make(registers, {});
        // Ever further ahead, so that the calendar grows while it holds bookings.
        const Cycle due = now - 1 + random() % 2 * (random() % (1 + now / 4));
        Cycle written = due;
        while (!bus.is_free(operation, written)) ++written;
        bus.reserve(operation, written);
        ASSERT_EQ(due + calendar.book(operation, due, now), written)
            << count << " banks, " << ports << " ports, cycle " << now;
      }
    }
  }
}

/// A loop of operations for every pipe. In a form, R, F and D are random registers of each type.
std::string kernel_for_all_pipes(std::mt19937& random) {
  const std::vector<std::string> forms = {
      "add.u32 R, R, R;",
      "mad.lo.u32 R, R, R, R;",
      "fma.rn.f32 F, F, F, F;",
      "fma.rn.f32 F, F, F, F;",
      "fma.rn.f16x2 R, R, R, R;",
      "fma.rn.f64 D, D, D, D;",
      "ex2.approx.ftz.f32 F, F;",
      "setp.lt.u32 %p1, R, R; @%p1 neg.f32 F, F;",
      "shfl.sync.bfly.b32 R, R, 1, 31, -1;",
      "ld.shared.v4.f32 {%f0, %f1, %f2, %f3}, [0];",
      "ld.global.f64 D, [%rd1];",
      "st.shared.v2.u32 [16], {R, R};",
      "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%r0, %r1}, {R, R}, {R}, {R, R};",
      "bar.sync 0;"};
  const std::map<char, std::string> prefixes = {{'R', "%r"}, {'F', "%f"}, {'D', "%fd"}};
  std::string body = "ld.param.u64 %rd1, [a]; mov.u32 %r20, 3; LOOP:\n";
  for (unsigned line = 0; line < 40; ++line) {
    for (const char c : forms[random() % forms.size()]) {
      body += prefixes.contains(c) ? prefixes.at(c) + std::to_string(random() % 8) : std::string{c};
    }
  }
  return kernel_with(body + "sub.u32 %r20, %r20, 1; setp.ne.u32 %p2, %r20, 0; @%p2 bra LOOP; ret;");
}

Settings random_back_end(std::mt19937& random) {
  const auto pick = [&](const std::string& key, const std::vector<std::string>& values) {
    return key + "=" + values[random() % values.size()];
  };
  return {pick("sm.schedulers", {"1", "2"}),
          pick("memory.model", {"flat", "hierarchy"}),
          pick("reconvergence.policy", {"its", "dual_path"}),
          pick("scheduler.policy", {"lrr", "gto"}),
          pick("scheduler.max_active_warps", {"0", "0", "3"}),
          pick("register_file.banks", {"1", "2", "3", "8"}),
          pick("register_file.read_ports", {"1", "2"}),
          pick("register_file.collectors", {"1", "2", "4"}),
          pick("latency.int", {"1", "4", "40"}),
          pick("latency.fp32", {"2", "5"}),
          pick("latency.guard", {"0", "9"}),
          pick("lanes.int", {"8", "32"}),
          pick("lanes.fp32", {"16", "32"}),
          pick("lanes.fp64", {"0.5", "8", "32"}),
          pick("register_file.cache_entries", {"0", "0", "1", "6"}),
          pick("scheduler.issue_width", {"1", "2"})};
}

class RandomBackEnd : public testing::TestWithParam<uint32_t> {
 protected:
  Counters run(const Settings& settings) const {
    constexpr unsigned kBlocks = 2;
    constexpr unsigned kThreads = 128;
    TestGpu gpu(machine + settings);
    const Address out = gpu.zeros(4 * kBlocks * kThreads * RandomKernel::kWordsPerThread);
    const LaunchResult result = gpu.run(ptx, {{kBlocks}, {kThreads}, 32}, {out, 1}, Timing::timed);
    Counters counters;
    for (const auto& [name, entry] : result.statistics.entries()) {
      counters[std::string(name)].assign(entry.values.begin(), entry.values.end());
    }
    return counters;
  }

  static void expect_same(const Counters& found, const Counters& expected) {
    ASSERT_EQ(found.size(), expected.size());
    for (const auto& [name, values] : expected) EXPECT_EQ(found.at(name), values) << name;
  }

  std::mt19937 random{GetParam()};
  const Settings machine = random_back_end(random);
  const std::string ptx = GetParam() % 4 == 0 ? RandomKernel(GetParam(), {.statements = 15}).ptx()
                                              : kernel_for_all_pipes(random);
  const testing::ScopedTrace trace{__FILE__, __LINE__, testing::PrintToString(machine)};
};

INSTANTIATE_TEST_SUITE_P(Seeds, RandomBackEnd, testing::Range(0U, 32U));

TEST_P(RandomBackEnd, WithWritePortsToSpareTheModelsAgreeOnEveryCounter) {
  const Counters booked = run({"register_file.write_ports=16"});
  expect_same(run({"register_file.write_ports=16", "register_file.model=arbitrated"}), booked);
}

TEST_P(RandomBackEnd, WithOneWritePortTheyDoTheSameWorkInNearlyTheSameTime) {
  const Counters booked = run({"register_file.write_ports=1"});
  const Counters arbitrated =
      run({"register_file.write_ports=1", "register_file.model=arbitrated"});
  for (const char* name : {"issue_slots.issued", "register_file.reads", "register_file.writes"}) {
    EXPECT_EQ(arbitrated.at(name), booked.at(name)) << name;
  }
  const auto cycles = static_cast<double>(booked.at("cycles")[0]);
  EXPECT_NEAR(arbitrated.at("cycles")[0], cycles, 0.05 * cycles);
}

TEST_P(RandomBackEnd, ACacheAccountsForEveryReadAndWrite) {
  const Counters without = run({"register_file.cache_entries=0"});
  const Counters with = run({"register_file.cache_entries=3"});
  EXPECT_EQ(with.at("register_cache.hits")[0] + with.at("register_cache.misses")[0],
            without.at("register_file.reads")[0]);
  EXPECT_EQ(with.at("register_cache.results"), without.at("register_file.writes"));
  EXPECT_EQ(with.at("register_file.reads"), with.at("register_cache.misses"));
  EXPECT_EQ(with.at("register_file.writes"), with.at("register_cache.write_backs"));
}

TEST_P(RandomBackEnd, TheArbitratedModelGivesTheSameCountersHoweverItIsSimulated) {
  const Settings model = {"register_file.write_ports=1", "register_file.model=arbitrated"};
  const Counters expected = run(model);
  for (const char* way : {"simulator.sleep=false", "simulator.run_ahead=false",
                          "simulator.tick_order_seed=5", "simulator.process_per_unit=true"}) {
    SCOPED_TRACE(way);
    expect_same(run(model + Settings{way}), expected);
  }
}

}  // namespace
}  // namespace heddle::test
