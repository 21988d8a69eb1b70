#include "modules/barrier/barrier_unit.hpp"

#include <algorithm>

#include "arch/execution/rendezvous.hpp"
#include "arch/program/widths.hpp"
#include "arch/state/grid_share.hpp"

namespace heddle {
namespace {

/// The way here and the way back.
constexpr Cycle kLinkCycles = 2;

const IntegerParameter kLatency{"latency.barrier",
                                22,
                                {kLinkCycles, 1 << 20},
                                "cycles",
                                "A barrier for which only one warp waits"};
const IntegerParameter kThreadsPerCycle{"barrier.threads_per_cycle",
                                        16,
                                        {1, 16384},
                                        "threads",
                                        "Arrivals that an SM's barriers count in a cycle"};

}  // namespace

BarrierUnit::BarrierUnit(const sc_core::sc_module_name& module_name, const Site& site)
    : Unit(module_name, site, Stage::operands),
      latency_(config()[kLatency]),
      threads_per_cycle_(config()[kThreadsPerCycle]),
      width_(config()[kWarpWidth]) {}

void BarrierUnit::tick(Cycle now) {
  now_ = now;
  shuffled.for_each_ready(now, [&](unsigned unit, Link<InFlight>& link) {
    for (; link.ready(now); exchanges_[unit].pop_front()) {
      link.pop(now);
      const Exchange& done = exchanges_[unit].front();
      send(done.waiters, done.block, collective_releases, 0);
    }
  });
  arrivals.for_each_ready(now, [&](unsigned /*scheduler*/, Link<Arrival>& link) {
    while (link.ready(now)) accept(link.pop(now));
  });
}

void BarrierUnit::accept(const Arrival& arrival) {
  if (arrival.waiter.operation->control == Control::barrier) {
    counted_ = std::max(counted_, now_ * threads_per_cycle_) + width_;
    ++barrier_arrivals_;
  }
  block_ = arrival.block;
  block_.running->block.share->now = now_;
  block_.running->rendezvous.arrive(arrival.waiter, *this);
}

void BarrierUnit::release(std::span<const Waiter> waiters, const Footprint* footprint) {
  if (footprint == nullptr) {
    const Cycle last_counted_from = (counted_ - width_) / threads_per_cycle_;
    send(waiters, block_, barrier_releases,
         std::max(last_counted_from, now_) - now_ + latency_ - kLinkCycles);
    return;
  }
  ++meetings_;
  if (waiters[0].operation->pipe == Pipe::shuffle) {
    exchange(waiters, *footprint);
  } else {
    send(waiters, block_, collective_releases, 0);
  }
}

void BarrierUnit::exchange(std::span<const Waiter> waiters, const Footprint& footprint) {
  const Waiter& last = waiters.back();
  const unsigned unit = (block_.first_slot + last.warp->index) % shuffles.count();
  exchanges_.resize(shuffles.count());
  exchanges_[unit].push_back({footprint, {waiters.begin(), waiters.end()}, block_});
  shuffles[unit].push(
      now_, {.operation = last.operation, .footprint = &exchanges_[unit].back().footprint});
}

void BarrierUnit::send(std::span<const Waiter> waiters, Residence block, Outputs<Release>& port,
                       Cycle delay) const {
  for (const Waiter& waiter : waiters) {
    const WarpPlace place(block.first_slot + waiter.warp->index, port.count());
    port[place.scheduler].push(now_, {place.warp, waiter.lanes}, delay);
  }
}

}  // namespace heddle
