// What must hold on any kernel and any machine, tried on seeded random ones.
#include <gmock/gmock.h>

#include <array>
#include <map>
#include <random>

#include "tests/harness/gpu.hpp"
#include "tests/harness/random_kernel.hpp"
#include "tests/harness/together.hpp"

namespace heddle::test {
namespace {

constexpr unsigned kBlocks = 5;
constexpr unsigned kThreads = 80;
constexpr uint32_t kBias = 11;

/// Barriers, shuffles, votes, shared memory and atomics, with no race that control depends on.
const char* const kCooperative = R"(
    ld.param.u64 %rd1, [a];
    mov.u32 %r1, %tid.x;
    mad.lo.u32 %r2, %ctaid.x, 80, %r1;
    shl.b32 %r3, %r1, 2;
    sub.u32 %r4, 316, %r3;
    mov.u32 %r5, 3;
  LOOP:
    st.shared.u32 [%r3], %r2;
    bar.sync 0;
    ld.shared.u32 %r6, [%r4];
    shfl.sync.bfly.b32 %r7, %r6, 5, 31, -1;
    and.b32 %r8, %r7, 2;
    setp.eq.u32 %p1, %r8, 0;
    @%p1 bra SKIP;
    mul.lo.u32 %r7, %r7, 3;
  SKIP:
    vote.sync.ballot.b32 %r9, %p1, -1;
    bar.red.popc.u32 %r10, 1, %p1;
    mad.lo.u32 %r2, %r9, %r10, %r7;
    red.global.add.u32 [%rd1], %r2;
    sub.u32 %r5, %r5, 1;
    setp.ne.u32 %p2, %r5, 0;
    @%p2 bra LOOP;
    ret;)";

Settings random_machine(uint32_t seed) {
  std::mt19937 random(seed);
  const auto pick = [&](const std::string& key, const std::vector<std::string>& values) {
    return key + "=" + values[random() % values.size()];
  };
  Settings machine{
      pick("gpu.sm_count", {"1", "3"}),
      pick("sm.schedulers", {"1", "2", "3"}),
      pick("sm.max_blocks", {"1", "4"}),
      pick("dispatch.latency", {"1", "30"}),
      pick("memory.model", {"flat", "hierarchy"}),
      pick("lowering.optimize", {"true", "false"}),
      pick("warp.width", {"1", "4", "16", "32", "32", "64"}),
      pick("reconvergence.policy", {"ipdom", "its", "dual_path", "thread_frontier", "none"}),
      pick("scheduler.policy", {"lrr", "gto", "gty", "oldest", "two_level"}),
      pick("scheduler.max_active_warps", {"0", "0", "2"}),
      pick("fetch.perfect_cache", {"true", "false"}),
      pick("fetch.cache_size", {"512", "12KiB"}),
      pick("fetch.width", {"1", "3", "16"}),
      pick("fetch.buffer_entries", {"1", "2", "8"}),
      pick("decode.width", {"1", "4"}),
      pick("register_file.banks", {"1", "2", "3"}),
      pick("register_file.read_ports", {"1", "2"}),
      pick("register_file.write_ports", {"1", "2"}),
      pick("register_file.collectors", {"1", "3"}),
      pick("simt_stack.entries", {"1", "16"}),
      pick("latency.int", {"1", "4", "40"}),
      pick("latency.guard", {"0", "9"}),
      pick("lanes.fp64", {"0.5", "8"}),
      pick("latency.branch", {"1", "6"}),
      pick("shuffle.scope", {"sm", "scheduler"}),
      pick("shuffle.topology", {"crossbar", "ring", "butterfly"}),
      pick("register_file.model", {"booked", "arbitrated"}),
      pick("load_store.pack_warps", {"true", "true", "false"}),
      pick("register_file.cache_entries", {"0", "0", "4"}),
      pick("l1.index", {"hash", "modulo", "xor", "polynomial"}),
      pick("l2.index", {"hash", "modulo", "xor", "polynomial"}),
      pick("scheduler.issue_width", {"1", "2"})};
  if (random() % 2 == 0) return machine;
  return machine +
         Settings{pick("compaction.policy", {"block", "large_warp"}),
                  pick("compaction.large_warp_threads", {"32", "256"}),
                  pick("compaction.patience", {"0", "100"}),
                  pick("reconvergence.policy", {"ipdom", "its", "thread_frontier", "none"}),
                  "register_file.cache_entries=0"};
}

struct Outcome {
  LaunchResult result;
  std::vector<uint32_t> memory;

  std::map<std::string_view, std::vector<uint64_t>> counters() const {
    std::map<std::string_view, std::vector<uint64_t>> all;
    for (const auto& [name, entry] : result.statistics.entries())
      all[name].assign(entry.values.begin(), entry.values.end());
    return all;
  }

  uint64_t sum(std::string_view prefix) const {
    uint64_t total = 0;
    for (const auto& [name, values] : counters()) total += name.starts_with(prefix) ? values[0] : 0;
    return total;
  }
};

/// Launches twice, so that the second launch meets whatever the first left in the machine.
Outcome run(const std::string& ptx, const Settings& settings, Timing timing) {
  constexpr size_t kWords = size_t{kBlocks} * kThreads * RandomKernel::kWordsPerThread;
  const Shape shape{{kBlocks}, {kThreads}, uint64_t{4} * kThreads};
  TestGpu gpu(settings);
  gpu.run(ptx, {{1}, {kThreads}, shape.shared}, {gpu.zeros(4 * kWords), kBias}, timing);
  const Address out = gpu.zeros(4 * kWords);
  LaunchResult result = gpu.run(ptx, shape, {out, kBias}, timing);
  return {std::move(result), gpu.download<uint32_t>(out, kWords)};
}

void expect_slots_add_up(const Outcome& timed) {
  const Statistics& counters = timed.result.statistics;
  const uint64_t stalls = timed.sum("issue_slots.stalls.");
  EXPECT_EQ(counters["issue_slots.total"], counters["issue_slots.issued"] + stalls);
  EXPECT_EQ(timed.sum("memory_stalls."), counters["issue_slots.stalls.memory_dependency"]);

  uint64_t on_lines = 0;
  for (const auto& charges : timed.result.profile.stalls) {
    for (const StallCharge& charge : charges) on_lines += charge.slots;
  }
  EXPECT_EQ(
      on_lines + counters["issue_slots.stalls.no_warp"] + counters["issue_slots.stalls.launch"],
      stalls);

  uint64_t over_time = counters["issue_slots.stalls.launch"];
  for (const Timeline::Sample& sample : timed.result.timeline.samples) {
    over_time += sample.issued;
    for (const uint64_t slots : sample.stalls) over_time += slots;
  }
  EXPECT_EQ(over_time, counters["issue_slots.total"]);
}

class RandomMachine : public testing::TestWithParam<uint32_t> {
 protected:
  const Settings machine = random_machine(GetParam());
  const std::string ptx = GetParam() % 2 == 0
                              ? kernel_with(kCooperative)
                              : RandomKernel(GetParam(), {.statements = 15, .gotos = true}).ptx();
};

INSTANTIATE_TEST_SUITE_P(Seeds, RandomMachine, testing::Range(0U, 40U));

TEST_P(RandomMachine, LeavesTheFunctionalRunsMemoryAndAccountsForEverySlot) {
  SCOPED_TRACE(testing::PrintToString(machine));
  const Outcome timed = run(ptx, machine, Timing::timed);
  EXPECT_EQ(timed.memory, run(ptx, {}, Timing::functional).memory);
  expect_slots_add_up(timed);
}

TEST_P(RandomMachine, GivesTheSameCountersHoweverItIsSimulated) {
  SCOPED_TRACE(testing::PrintToString(machine));
  const auto expected = run(ptx, machine, Timing::timed).counters();
  for (const char* way :
       {"simulator.sleep=true", "simulator.sleep=false", "simulator.run_ahead=false",
        "simulator.tick_order_seed=5", "simulator.process_per_unit=true"}) {
    const auto counters = run(ptx, machine + Settings{way}, Timing::timed).counters();
    for (const auto& [name, values] : expected)
      ASSERT_EQ(counters.at(name), values) << way << ": " << name;
  }
}

TEST_P(RandomMachine, SmsThatRestCountAsThoseThatNeverDo) {
  SCOPED_TRACE(testing::PrintToString(machine));
  const Settings wide = machine + Settings{"gpu.sm_count=7"};
  EXPECT_EQ(run(ptx, wide, Timing::timed).counters(),
            run(ptx, wide + Settings{"simulator.process_per_unit=true"}, Timing::timed).counters());
}

TEST(Faults, SlotsAddUpAndTheDeviceRecovers) {
  TestGpu gpu({"gpu.sm_count=4", "dispatch.latency=50"});
  const std::string ptx = kernel_with("setp.eq.u32 %p1, %ctaid.x, 6; @%p1 trap; ret;");
  const Outcome faulted{gpu.device.launch(gpu.prepare(ptx, {.grid = {9}})), {}};
  ASSERT_TRUE(faulted.result.fault);
  EXPECT_EQ(faulted.result.fault->kind(), FaultKind::trap);
  EXPECT_THAT(faulted.result.fault->what(), testing::HasSubstr("block (6,0,0), thread (0,0,0)"));
  EXPECT_EQ(faulted.result.statistics["issue_slots.total"],
            faulted.result.statistics["issue_slots.issued"] + faulted.sum("issue_slots.stalls."));
  EXPECT_EQ(gpu.run(ptx, {.grid = {6}}, {}, Timing::timed).statistics["dispatch.blocks"], 6);
}

TEST(Faults, TheCycleLimitIsExact) {
  for (const Cycle limit : {7, 8}) {
    DeviceOptions options;
    options.max_cycles = limit;
    TestGpu gpu({}, options);
    const LaunchResult result = gpu.device.launch(gpu.prepare(kernel_with("ret;")));
    EXPECT_EQ(result.statistics["cycles"], limit);
    EXPECT_EQ(result.fault.has_value(), limit < 8);
  }
}

/// Three kernels with blocks of different sizes, two of which meet at barriers and on atomics.
std::vector<Outcome> run_three(uint32_t seed, const Settings& settings, unsigned threads = 1) {
  constexpr size_t kWords = size_t{kBlocks} * kThreads * RandomKernel::kWordsPerThread;
  const char* const sharing = std::array{"leftover", "spatial", "even"}[seed % 3];
  DeviceOptions options;
  options.threads = threads;
  options.always_share_work = true;
  TestGpu gpu(random_machine(seed) +
                  Settings{"sm.max_blocks=6", "gpu.launch_cycles=50",
                           std::string("dispatch.sharing=") + sharing} +
                  settings,
              options);
  const std::string cooperative = kernel_with(kCooperative);
  const std::array outs = {gpu.zeros(4 * kWords), gpu.zeros(4 * kWords), gpu.zeros(4 * kWords)};
  const std::vector<LaunchResult> results = run_together(
      gpu,
      {gpu.prepare(cooperative, {{kBlocks}, {kThreads}, uint64_t{4} * kThreads}, {outs[0]}),
       gpu.prepare(RandomKernel(seed, {.statements = 10}).ptx(), {{kBlocks}, {24}},
                   {outs[1], kBias}),
       gpu.prepare(cooperative, {{2}, {kThreads}, 4096}, {outs[2]})},
      Timing::timed, seed % 4 * 40);
  std::vector<Outcome> outcomes;
  outcomes.reserve(outs.size());
  for (size_t i = 0; i < outs.size(); ++i)
    outcomes.push_back({results[i], gpu.download<uint32_t>(outs[i], kWords)});
  return outcomes;
}

class RandomOverlap : public testing::TestWithParam<uint32_t> {};
INSTANTIATE_TEST_SUITE_P(Seeds, RandomOverlap, testing::Range(0U, 24U));

TEST_P(RandomOverlap, EachLaunchCountsWhatItWouldAlone) {
  // With these, what issues does not depend on when.
  const Settings steady = {"compaction.policy=none", "reconvergence.policy=ipdom"};
  const auto together = run_three(GetParam(), steady);
  const auto alone = run_three(GetParam(), steady + Settings{"gpu.max_launches=1"});
  for (size_t i = 0; i < alone.size(); ++i) {
    ASSERT_TRUE(together[i].result.overlapped && !alone[i].result.overlapped);
    EXPECT_EQ(together[i].memory, alone[i].memory);
    for (const char* name :
         {"warp_instructions", "issue_slots.issued", "dispatch.blocks", "barrier.arrivals",
          "shuffle.operations", "simt_stack.pushes", "simt_stack.max_depth",
          "shared_memory.accesses", "global_memory.requests", "global_memory.loads",
          "local_memory.sectors", "l1.load_sectors", "l1.written_sectors", "l2.atomic_sectors",
          "l2.written_sectors", "register_file.reads", "register_file.writes"}) {
      EXPECT_EQ(together[i].result.statistics[name], alone[i].result.statistics[name]) << name << i;
    }
  }
}

TEST_P(RandomOverlap, SlotsAddUpInEachLaunchAndInTheirTotal) {
  Outcome all;
  Cycle end = 0;
  for (const Outcome& each : run_three(GetParam(), {})) {
    const LaunchResult& result = each.result;
    EXPECT_EQ(result.statistics["cycles"], result.end_cycle - result.start_cycle);
    EXPECT_EQ(result.statistics["issue_slots.total"],
              result.statistics["issue_slots.issued"] + each.sum("issue_slots.stalls."));
    all.result.statistics += result.statistics;
    all.result.statistics -= result.shared;
    for (const auto& charges : result.profile.stalls) all.result.profile.stalls.push_back(charges);
    if (!result.timeline.samples.empty()) all.result.timeline = result.timeline;
    end = std::max(end, result.end_cycle);
  }
  EXPECT_EQ(all.result.statistics["cycles"], end);
  EXPECT_EQ(all.result.statistics["issue_slots.stalls.other_launches"], 0);
  expect_slots_add_up(all);
}

TEST_P(RandomOverlap, EveryWayOfSimulatingGivesTheSameCounters) {
  const auto usual = run_three(GetParam(), {});
  for (const auto& [way, threads] : {std::pair("simulator.sleep=false", 1),
                                     {"simulator.run_ahead=false", 1},
                                     {"simulator.process_per_unit=true", 1},
                                     {"simulator.sleep=true", 2}}) {
    const auto other = run_three(GetParam(), {way}, threads);
    for (size_t i = 0; i < usual.size(); ++i)
      EXPECT_EQ(other[i].counters(), usual[i].counters()) << way;
  }
}

}  // namespace
}  // namespace heddle::test
