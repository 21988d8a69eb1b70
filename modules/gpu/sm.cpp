#include "modules/gpu/sm.hpp"

#include <string>
#include <vector>

#include "modules/messages/machine.hpp"

namespace heddle {

Sm::Sm(const sc_core::sc_module_name& module_name, const Site& site, unsigned number,
       MemorySystem& memory)
    : sc_module(module_name),
      blocks("blocks", site, number, &memory.values().add_port()),
      barriers_("barriers", site),
      warpgroups_("warpgroups", site) {
  if (SharedUnit::serves(Pipe::fp64, site.config)) {
    fp64_ = std::make_unique<SharedUnit>("fp64", site, Pipe::fp64);
  }
  std::vector<MemoryClient> clients;
  for (unsigned i = 0; i < site.config[kSchedulersPerSm]; ++i) {
    add_sub_core(site.numbered(i));
    SubCore& core = sub_cores_.back();
    clients.push_back({core.register_file->to_memory, core.register_file->output_timing(),
                       core.scheduler.results, Scheduler::kResultLink, core.fetch.misses,
                       core.fetch.fills, &warpgroups_.products});
  }
  for (ShuffleUnit& unit : shuffle_units_) {
    connect(barriers_.shuffles, unit.requests, {.latency = 0});
    connect(unit.results, barriers_.shuffled);
  }
  memory_ = memory.attach(site, clients, blocks.kernels);
  for (SubCore& core : sub_cores_) core.register_file->serve(core.scheduler);
}

Timeline::Sample Sm::totals(Cycle now) {
  Timeline::Sample totals{
      .end = now, .warp_cycles = blocks.warp_cycles(now), .slot_cycles = blocks.slot_cycles(now)};
  for (SubCore& core : sub_cores_) {
    const StallAccount& account = core.scheduler.account(now);
    totals.issued += account.issued();
    account.add_lost(totals.stalls);
  }
  return totals;
}

void Sm::add_sub_core(const Site& site) {
  const std::string number = std::to_string(site.index);
  if (shuffle_units_.empty() || shuffles_per_scheduler(site.config)) {
    shuffle_units_.emplace_back(("shuffle" + number).c_str(), site);
  }
  ShuffleUnit& shuffle = shuffle_units_.back();
  SubCore& core = sub_cores_.emplace_back(("core" + number).c_str(), site.joint(), fp64_.get());

  connect(warpgroups_.tensor_units[site.index], core.execution_units);
  connect(warpgroups_.results, core.scheduler.results, Scheduler::kResultLink);
  connect(blocks.starts, core.scheduler.starts);
  connect(core.scheduler.finishes, blocks.finishes);
  connect(core.scheduler.arrivals, barriers_.arrivals);
  connect(barriers_.barrier_releases, core.scheduler.releases);
  connect(barriers_.collective_releases, core.scheduler.releases);
  connect(core.register_file->to_shuffle, shuffle.requests, core.register_file->output_timing());
  connect(shuffle.results, core.scheduler.results, Scheduler::kResultLink);
}

}  // namespace heddle
