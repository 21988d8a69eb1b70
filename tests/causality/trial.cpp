#include "tests/causality/trial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "arch/execution/observer.hpp"
#include "arch/sanitizer/sanitizer.hpp"
#include "arch/state/block.hpp"

namespace heddle::test {
namespace {

/// It takes no lock, as a user's observer need not.
struct EventLog final : Observer {
  void begin_block(const Block& block) override {
    events.push_back(fmt::format("block {} begins on SM {}", block.number, block.sm));
  }
  void issue(const Warp& warp, const Operation& operation, LaneMask enabled) override {
    events.push_back(fmt::format("block {} warp {} issues {} at {} for {:x}", warp.block->number,
                                 warp.index, operation.instruction, warp.now, enabled.bits()));
  }
  void completed(const Warp& warp, const Operation& operation, Cycle when) override {
    events.push_back(fmt::format("block {} warp {} completes {} at {}", warp.block->number,
                                 warp.index, operation.instruction, when));
  }

  std::vector<std::string> events;
};

void add_to_record(const LaunchResult& result, std::map<std::string, std::string>& record) {
  for (const auto& [name, entry] : result.statistics.entries()) {
    record[std::string(name)] += fmt::format("{} ", entry.values);
  }
  for (const OperationProfile& operation : result.profile.operations) {
    record["profile"] += fmt::format("{}/{}/{}/{} ", operation.executions, operation.lanes,
                                     operation.divergences, operation.lost_lane_cycles);
  }
  for (size_t pc = 0; pc < result.profile.stalls.size(); ++pc) {
    for (const StallCharge& charge : result.profile.stalls[pc]) {
      record[fmt::format("stalls at {}", pc)] +=
          fmt::format("{}/{}/{} ", charge.cause, charge.producer, charge.slots);
    }
  }
  for (const Timeline::Sample& sample : result.timeline.samples) {
    record["timeline"] +=
        fmt::format("{}/{}/{}/{} ", sample.end, sample.issued, sample.warp_cycles, sample.stalls);
  }
  for (const Finding& finding : result.findings) record["findings"] += finding.message + "\n";
  record["fault"] += result.fault ? result.fault->what() : "none";
}

/// Where two sequences first differ, or "" if they do not.
template <class Sequence>
std::string difference(const Sequence& want, const Sequence& got) {
  const auto [wanted, found] = std::ranges::mismatch(want, got);
  if (wanted == want.end() && found == got.end()) return "";
  return fmt::format("item {} is {}, not {}", wanted - want.begin(),
                     found == got.end() ? "missing" : fmt::format("{}", *found),
                     wanted == want.end() ? "missing" : fmt::format("{}", *wanted));
}

using Entries = std::vector<std::pair<std::string, std::string>>;

void expect_same(const Outcome& want, const Outcome& got, const Way& way) {
  SCOPED_TRACE(fmt::format("with {} on {} threads{}", way.settings, way.threads,
                           way.observed ? ", observed" : ""));
  const auto entries = [](const Outcome& of) {
    return Entries(of.record.begin(), of.record.end());
  };
  EXPECT_EQ(difference(entries(want), entries(got)), "");
  EXPECT_EQ(difference(want.memory, got.memory), "");
  EXPECT_EQ(want.output, got.output);
}

}  // namespace

Dice::Dice(uint32_t seed) : engine_(seed + 100'003U * GTEST_FLAG_GET(random_seed)) {}

Settings random_machine(Dice& dice) {
  const auto pick = [&](const std::string& key, std::initializer_list<const char*> values) {
    return key + "=" + dice.pick(values);
  };
  Settings machine{"clock.core_mhz=1000",
                   "sm.max_blocks=4",
                   "sm.max_threads=256",
                   "dram.channels=2",
                   "l1.ways=2",
                   "l2.ways=2",
                   "uniform_cache.size=4KiB",
                   pick("gpu.sm_count", {"2", "3", "5", "9"}),
                   pick("sm.schedulers", {"1", "2", "4"}),
                   pick("dispatch.latency", {"1", "20", "145"}),
                   pick("lowering.optimize", {"true", "false"}),
                   pick("warp.width", {"8", "32", "32", "64"}),
                   pick("reconvergence.policy", {"its", "ipdom"}),
                   pick("scheduler.policy", {"gto", "lrr", "two_level", "ccws"}),
                   pick("register_file.model", {"booked", "booked", "arbitrated"}),
                   pick("register_file.cache_entries", {"0", "0", "4"}),
                   pick("scheduler.issue_width", {"1", "1", "2"}),
                   pick("fetch.perfect_cache", {"true", "false"}),
                   pick("memory.model", {"flat", "hierarchy", "hierarchy", "hierarchy"}),
                   pick("latency.global", {"1", "9", "60", "201"}),
                   pick("load_store.queue", {"1", "32"}),
                   pick("latency.l1", {"1", "28"}),
                   pick("l1.size", {"256", "8KiB"}),
                   pick("l1.miss_registers", {"1", "64"}),
                   pick("l1.write_allocate", {"true", "false"}),
                   pick("interconnect.latency", {"1", "7", "30", "80"}),
                   pick("interconnect.queue", {"1", "32"}),
                   pick("l2.slices", {"2", "6"}),
                   pick("l2.partitions", {"1", "2"}),
                   pick("l2.far_latency", {"2", "150"}),
                   pick("l2.size", {"2KiB", "64KiB"}),
                   pick("l2.interleave", {"128", "512"}),
                   pick("l2.latency", {"1", "24"}),
                   pick("l2.atomic_latency", {"0", "30"}),
                   pick("l2.miss_registers", {"1", "64"}),
                   pick("dram.model", {"banked", "ideal"}),
                   pick("dram.latency", {"2", "160"}),
                   pick("l1.prefetcher", {"none", "none", "next_line"}),
                   pick("l1.bypass", {"none", "dead_lines"}),
                   pick("l2.replacement", {"lru", "ship"}),
                   pick("compaction.policy", {"none", "none", "block", "large_warp"})};
  if (machine.back() != "compaction.policy=none")
    machine.emplace_back("register_file.cache_entries=0");
  return machine;
}

Outcome run(const Trial& trial, const Way& way) {
  Outcome outcome;
  DeviceOptions options;
  options.max_cycles = trial.max_cycles;
  options.print = [&](std::string_view text) { outcome.output += text; };
  options.threads = way.threads;
  options.always_share_work = true;
  EventLog log;
  const std::unique_ptr<Observer> sanitizer = make_sanitizer(false);
  TestGpu gpu(trial.machine + way.settings, options);
  if (way.observed) gpu.device.observe(log);
  if (trial.sanitize) gpu.device.observe(*sanitizer);

  const Address buffer = gpu.zeros(trial.words * sizeof(uint32_t));
  const Launch launch = gpu.prepare(trial.ptx, trial.shape, {buffer});
  for (unsigned count = 0; count < trial.launches; ++count) {
    const LaunchResult result = gpu.device.launch(launch, trial.timing);
    add_to_record(result, outcome.record);
    outcome.fault = result.fault;
    outcome.findings = result.findings;
  }
  outcome.memory = gpu.download<uint32_t>(buffer, trial.words);
  outcome.events = std::move(log.events);
  return outcome;
}

Outcome run_every_way(const Trial& trial) {
  SCOPED_TRACE(describe(trial));
  Outcome want = run(trial, {.observed = true});
  for (const unsigned threads : {1, 2, 3, 8}) {
    const Way way{.threads = threads};
    expect_same(want, run(trial, way), way);
  }
  const Way watched{.threads = 3, .observed = true};
  const Outcome seen = run(trial, watched);
  expect_same(want, seen, watched);
  EXPECT_EQ(difference(want.events, seen.events), "");
  if (trial.timing == Timing::functional) return want;

  for (const char* setting :
       {"simulator.run_ahead=false", "simulator.process_per_unit=true", "simulator.sleep=false"}) {
    const Way way{.settings = {setting}};
    expect_same(want, run(trial, way), way);
  }
  return want;
}

std::string describe(const Trial& trial) {
  return fmt::format("--grid {} --block {} --arg 'u32[{}]' --arg 0{} --set {}\n{}",
                     trial.shape.grid.x, trial.shape.block.x, trial.words,
                     trial.timing == Timing::functional ? " --functional" : "",
                     fmt::join(kTinyMachine + trial.machine, " --set "), trial.ptx);
}

std::string replaced(std::string text, std::string_view word, const std::string& by) {
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + by.size())) {
    text.replace(at, word.size(), by);
  }
  return text;
}

std::string grid_barrier(const std::string& label, Dice& dice) {
  const char* arrive = dice.pick({"membar.gl; atom.global.add.u32 %r61, [%rd0], 1;",
                                  "fence.acq_rel.gpu; red.relaxed.gpu.global.add.u32 [%rd0], 1;",
                                  "red.release.gpu.global.add.u32 [%rd0], 1;"});
  const bool acquires = dice.one_in(2);
  return fmt::format(R"(
      mov.u32 %r62, %nctaid.x; add.u32 %r60, %r60, %r62;
      bar.sync 0;
      mov.u32 %r62, %tid.x; setp.ne.u32 %p15, %r62, 0; @%p15 bra {0}_OPEN;
      {1}
    {0}_WAIT:
      ld.{2}.global.u32 %r61, [%rd0]; setp.lt.u32 %p14, %r61, %r60; @%p14 bra {0}_WAIT;
      {3}
    {0}_OPEN:
      bar.sync 0;
)",
                     label, arrive, acquires ? "acquire.gpu" : "volatile",
                     acquires ? "" : "membar.gl;");
}

}  // namespace heddle::test
