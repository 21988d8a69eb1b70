#include "modules/base/driver.hpp"

#include <sysc/kernel/sc_simcontext.h>

#include <algorithm>

namespace heddle {

ClockDomain::Driver::Driver(const sc_core::sc_module_name& module_name, ClockDomain& domain,
                            Turn turn, bool sleep)
    : sc_module(module_name),
      domain_(domain),
      turn_(turn),
      sleep_(sleep),
      itinerary_(domain.shared_, domain.horizon_, sleep) {
  SC_METHOD(run_window);
  sensitive << due_;
  dont_initialize();
}

Partition& ClockDomain::Driver::add_partition(unsigned site, const std::vector<Unit*>& units) {
  Arena& arena = domain_.arenas_[site];
  const Arena::Scope scope(&arena);
  members_.push_back({site, std::make_unique<Partition>(units, arena, [this](Cycle cycle) {
                        if (!running_) schedule(cycle);
                      })});
  return *members_.back().partition;
}

Cycle ClockDomain::Driver::next() const {
  Cycle earliest = kNever;
  for (const Member& member : members_) earliest = std::min(earliest, member.partition->next());
  return earliest;
}

void ClockDomain::Driver::resume() { schedule(sleep_ ? next() : done_); }

void ClockDomain::Driver::halt(unsigned site) {
  for (const Member& member : members_) {
    if (member.site == site) member.partition->halt();
  }
}

void ClockDomain::Driver::schedule(Cycle cycle) {
  if (cycle >= domain_.horizon_) return;
  due_.notify(domain_.time_of(cycle) + sc_core::sc_time::from_value(turn_.time_steps) -
              sc_core::sc_time_stamp());
}

void ClockDomain::Driver::run_window() {
  const Cycle start = (sc_core::sc_time_stamp().value() - domain_.origin_) / domain_.period_;
  if (start >= domain_.horizon_) return;
  const unsigned deltas =
      domain_.pace_.is_lockstep ? turn_.delta_cycles_in_lockstep : turn_.delta_cycles;
  if (deltas_waited_++ < deltas) return due_.notify(sc_core::SC_ZERO_TIME);
  deltas_waited_ = 0;

  const Cycle length = domain_.window();
  running_ = true;
  itinerary_.run(start, length, length > 1 ? domain_.pace_.team : nullptr);
  running_ = false;
  done_ = std::min(start + length, domain_.horizon_);
  for (const auto& [site, partition] : members_) {
    if (partition->halted_at() == kNever) continue;
    if (const auto error = partition->take_error())
      domain_.fail({partition->halted_at(), site, error});
  }
  resume();
}

}  // namespace heddle
