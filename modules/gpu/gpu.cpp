#include "modules/gpu/gpu.hpp"

#include <sysc/kernel/sc_wait.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "arch/execution/hang_report.hpp"
#include "arch/execution/rendezvous.hpp"
#include "arch/isa/builtin/builtin.hpp"
#include "arch/program/last_uses.hpp"
#include "modules/base/clock_domain.hpp"
#include "modules/base/simulation_context.hpp"
#include "modules/dispatch/block_dispatcher.hpp"
#include "modules/gpu/decline_watch.hpp"
#include "modules/gpu/sm.hpp"
#include "modules/memory/dram/outside_memory.hpp"
#include "modules/memory/models.hpp"
#include "modules/messages/kernel.hpp"
#include "modules/messages/machine.hpp"
#include "support/team.hpp"

namespace heddle {
namespace {

const IntegerParameter kLaunchOverhead{
    "gpu.launch_cycles",
    770,
    {0, 1 << 30},
    "cycles",
    "The fixed overhead of a launch, before its first block is dispatched"};

constexpr CounterInfo kCycles{"cycles", "cycles",
                              "Core cycles from launch to completion, launch_cycles included"};
constexpr CounterInfo kLaunchCycles{"launch_cycles", "cycles", "The fixed overhead of launching"};
constexpr CounterInfo kSlots{"issue_slots.total", "slots",
                             "Cycles times schedulers times scheduler.issue_width. It equals the "
                             "issued slots plus all stalls"};
constexpr CounterInfo kLaunchSlots{"issue_slots.stalls.launch", "slots",
                                   "The fixed overhead of launching"};

const Metric kIpc{"ipc", "instructions/cycle",
                  "Warp instructions of timed launches a cycle, over the whole GPU",
                  "issue_slots.issued", [](const Statistics& s) {
                    const uint64_t timed = s["warp_instructions"] - s["untimed.warp_instructions"];
                    const auto cycles = static_cast<double>(s[kCycles.name]);
                    return cycles == 0 ? 0 : static_cast<double>(timed) / cycles;
                  }};

/// Rounded up to whole windows of the clock domain, so that sampling cuts none short.
constexpr Cycle kShortestSample = 64;

/// Far above any data, so that code and data never share a cache line.
constexpr Address kCodeRegion = Address{3} << 56;

struct Top final : sc_core::sc_module {
  Top(const sc_core::sc_module_name& module_name, const Config& config, ClockDomain& clock,
      OutsideMemory* outside)
      : sc_module(module_name),
        dispatcher("dispatcher", clock.new_site()),
        memory(make_memory_system(clock, config, outside)) {
    for (unsigned i = 0; i < config[kSmCount]; ++i) {
      const Site site = clock.new_site();
      const Arena::Scope scope(&site.arena);
      const std::string sm_name = "sm" + std::to_string(i);
      Sm& sm = *sms.emplace_back(std::make_unique<Sm>(sm_name.c_str(), site, i, *memory));
      clock.on_pause(site, [this, &sm](Cycle now) {
        if (now == sample_at) sm.totals(now);
      });
      connect(dispatcher.assignments, sm.blocks.assignments, dispatcher.link_timing());
      connect(sm.blocks.completions, dispatcher.completions, dispatcher.link_timing());
    }
    memory->connect_flushes(dispatcher.flushes, dispatcher.flushed, dispatcher.link_timing());
  }

  // SystemC looks for a dying port from the end of its list, so any other order is quadratic.
  ~Top() override {
    while (!sms.empty()) sms.pop_back();
  }

  BlockDispatcher dispatcher;
  std::unique_ptr<MemorySystem> memory;
  std::vector<std::unique_ptr<Sm>> sms;
  Cycle sample_at = kNever;  ///< When the timeline next needs the SMs' totals.
};

/// Another process may answer within a cycle, so no unit can then be simulated ahead of its time.
Config fitted_to_dram(Config config, bool is_outside) {
  if (is_outside || memory_has_processes(config)) config.set("simulator.run_ahead", "false");
  return config;
}

}  // namespace

struct Gpu::Machine {
  Machine(const Config& given, OutsideMemory* outside_memory)
      : config(fitted_to_dram(given, outside_memory != nullptr)),
        overhead(config[kLaunchOverhead]),
        outside(outside_memory),
        context(outside != nullptr ? nullptr : std::make_unique<SimulationContext>()) {}

  void activate() const {
    if (context) context->activate();
  }

  /// The overhead is not simulated, but a guest's host sees its time pass.
  void pay_overhead(Cycle total) {
    const Cycle cycles = total - std::exchange(overhead_paid, total);
    if (outside == nullptr) return;
    if (cycles != 0) sc_core::wait(clock.time_of(cycles) - clock.time_of(0));
    clock.restart_clock();
  }

  bool is_deadlocked() const {
    return outside != nullptr ? clock.asleep() && !outside->owes_response() : clock.idle();
  }

  Address place_code(const std::shared_ptr<const Program>& program) {
    const auto [place, is_new] = code.try_emplace(program, code_end);
    if (is_new)
      code_end += round_up(program->operations.size() * kInstructionBytes, kCodeLineBytes);
    return place->second;
  }

  /// In a cycle.
  uint64_t slots_per_sm() const { return config[kSchedulersPerSm] * config[kIssueWidth]; }

  /// Totals since the launch began.
  Timeline::Sample sample() {
    Timeline::Sample totals{.end = clock.now() - started_at};
    const uint64_t slots = slots_per_sm();
    for (const auto& sm : top.sms) {
      if (sm->blocks.share() == nullptr) {
        totals.stalls[static_cast<size_t>(Stall::no_warp)] += totals.end * slots;
        continue;
      }
      totals += sm->totals(clock.now());
    }
    return totals;
  }

  const Config config;
  const Cycle overhead;
  OutsideMemory* const outside;
  const std::unique_ptr<SimulationContext> context;  ///< A guest has none.
  ClockDomain clock{"clock", config};
  Top top{"gpu", config, clock, outside};

  std::map<std::shared_ptr<const Program>, Address> code;
  Address code_end = kCodeRegion;

  // Of the present launch.
  std::optional<ActiveKernel> kernel;
  std::optional<LastUses> last_uses;
  std::optional<Team> team;
  bool uses_heap = false;
  Cycle started_at = 0;
  Cycle overhead_paid = 0;
  TimelineRecorder timeline;
  std::optional<DeclineWatch> declines;
};

Gpu::Gpu(const Config& config, OutsideMemory* outside)
    : machine_(std::make_unique<Machine>(config, outside)) {
  if (outside != nullptr) machine_->clock.elaborate();
}

Gpu::~Gpu() { machine_->activate(); }

void Gpu::begin_launch(Grid& grid, const Occupancy& occupancy, Cycle clock) {
  Machine& m = *machine_;
  m.activate();
  m.started_at = m.clock.now();
  m.overhead_paid = 0;
  m.timeline = TimelineRecorder(round_up(kShortestSample, 2 * m.clock.lookahead()));
  m.declines.emplace(m.config);
  m.team.emplace(grid.environment.threads);
  m.uses_heap = isa::uses_heap(grid.program);
  const unsigned warps =
      ceil_div(occupancy.blocks_per_sm * grid.warps_per_block, m.config[kSchedulersPerSm]);
  m.kernel.emplace(ActiveKernel{grid, clock + m.overhead - m.started_at,
                                m.place_code(grid.launch.program), occupancy.blocks_per_sm,
                                occupancy.carved_bytes, warps * Streams(m.config).per_warp()});
  if (m.config[kRegisterCacheEntries] != 0)
    m.kernel->last_uses = &m.last_uses.emplace(grid.program);
  m.top.memory->values().begin_launch(grid.memory);
  m.clock.begin_launch();
  m.top.dispatcher.dispatch(&*m.kernel, grid.launch.grid, occupancy.blocks_per_sm, m.started_at);
}

KernelRun::State Gpu::advance_to(Cycle time) {
  Machine& m = *machine_;
  m.activate();
  // Observers hear of all SMs, and malloc keeps one set of books for them.
  const Grid& grid = m.kernel->grid;
  const bool may_share = grid.environment.threads.count > 1 && grid.observers.empty();
  m.clock.set_pace({.team = may_share ? &*m.team : nullptr, .is_lockstep = m.uses_heap});
  m.pay_overhead(std::min(time, m.overhead));
  const Cycle end = m.started_at + time - m.overhead_paid;
  while (m.clock.now() < end && !m.clock.stopped()) {
    const Cycle sample_at = m.top.sample_at = m.started_at + m.timeline.next_sample();
    m.clock.run_until(std::min(end, sample_at));
    if (m.clock.now() == sample_at && !m.clock.stopped()) m.timeline.add(m.sample());
  }
  if (m.clock.stopped()) return State::finished;
  const std::string hang = m.declines->check(m.top.dispatcher, m.top.sms, m.clock.now());
  if (!hang.empty()) throw report_hang(FaultKind::deadlock, hang, resident_blocks());
  return m.is_deadlocked() ? State::deadlocked : State::running;
}

Statistics Gpu::end_launch() {
  Machine& m = *machine_;
  const uint64_t slots = m.config[kSmCount] * m.slots_per_sm();
  m.timeline.finish(m.sample());
  m.team.reset();
  m.top.memory->values().end_launch();
  Statistics statistics = m.clock.end_launch();
  for (const auto& sm : m.top.sms) sm->blocks.unload();
  statistics.add(kCycles, elapsed());
  statistics.add(kLaunchCycles, m.overhead_paid);
  statistics.add(kSlots, elapsed() * slots);
  statistics.add(kLaunchSlots, m.overhead_paid * slots);
  return statistics;
}

Cycle Gpu::elapsed() const {
  return machine_->overhead_paid + machine_->clock.now() - machine_->started_at;
}

uint64_t Gpu::blocks_done() const { return machine_->top.dispatcher.blocks_done(); }

std::vector<const RunningBlock*> Gpu::resident_blocks() const {
  std::vector<const RunningBlock*> blocks;
  for (const auto& sm : machine_->top.sms) sm->blocks.list_resident(blocks);
  std::sort(blocks.begin(), blocks.end(), [](const RunningBlock* a, const RunningBlock* b) {
    return a->block.number < b->block.number;
  });
  return blocks;
}

std::vector<GridShare*> Gpu::shares() {
  std::vector<GridShare*> shares;
  for (const auto& sm : machine_->top.sms) {
    if (GridShare* share = sm->blocks.share()) shares.push_back(share);
  }
  return shares;
}

std::vector<Address> Gpu::unsettled_words() {
  return machine_->top.memory->values().unsettled_words(machine_->clock.now());
}

Timeline Gpu::take_timeline() { return machine_->timeline.take(); }

void Gpu::host_wrote(Address address, uint64_t bytes) {
  machine_->top.memory->host_wrote(address, bytes);
}

}  // namespace heddle
