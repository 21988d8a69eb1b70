#include "modules/gpu/chip.hpp"

#include <string>

#include "modules/base/clock_domain.hpp"
#include "modules/memory/models.hpp"
#include "modules/messages/machine.hpp"

namespace heddle {

Chip::Chip(const sc_core::sc_module_name& module_name, const Config& config, ClockDomain& clock,
           OutsideMemory* outside)
    : sc_module(module_name),
      dispatcher("dispatcher", clock.new_site()),
      memory(make_memory_system(clock, config, outside)),
      totals_(config[kSmCount], {.end = kNever}) {
  for (unsigned i = 0; i < config[kSmCount]; ++i) {
    const Site site = clock.new_site();
    const Arena::Scope scope(&site.arena);
    const std::string sm_name = "sm" + std::to_string(i);
    Sm& sm = *sms.emplace_back(std::make_unique<Sm>(sm_name.c_str(), site, i, *memory));
    clock.let_rest(site);
    clock.on_pause(site, [this, &sm, i](Cycle now) {
      if (now == sample_at && sm.blocks.was_used()) totals_of(i, now);
    });
    connect(dispatcher.assignments, sm.blocks.assignments, dispatcher.link_timing());
    connect(sm.blocks.completions, dispatcher.completions, dispatcher.link_timing());
  }
  memory->connect_flushes(dispatcher.flushes, dispatcher.flushed, dispatcher.link_timing());
}

const Timeline::Sample& Chip::totals_of(unsigned sm, Cycle now) {
  Timeline::Sample& totals = totals_[sm];
  if (totals.end == now) return totals;
  totals = sms[sm]->totals(now);
  const L1Traffic l1 = memory->l1_traffic(sm);
  totals.l1_lookups = l1.lookups;
  totals.l1_hits = l1.hits;
  return totals;
}

// SystemC looks for a dying port from the end of its list, so any other order is quadratic.
Chip::~Chip() {
  while (!sms.empty()) sms.pop_back();
}

}  // namespace heddle
