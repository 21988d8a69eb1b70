#include "arch/execution/barriers.hpp"

#include <fmt/format.h>

#include "arch/execution/rows.hpp"
#include "arch/execution/segment.hpp"
#include "arch/program/citation.hpp"

namespace heddle {
namespace {

using isa::BarrierMode;

Segment segment_of(const Waiter& waiter) { return {*waiter.warp, waiter.lanes.lowest()}; }

Context context_of(const Waiter& waiter) {
  return context_of(*waiter.warp, *waiter.operation, waiter.lanes);
}

/// Gives every lane at a bar.red its result.
void reduce(std::span<const Waiter> waiters) {
  unsigned voters = 0;
  unsigned ayes = 0;
  for (const Waiter& waiter : waiters) {
    const BarrierMode mode = BarrierMode::of(*waiter.operation);
    if (!mode.reduces()) continue;
    const LaneMask holds =
        true_lanes(context_of(waiter).source(2), waiter.warp->grid->stride, waiter.lanes);
    voters += waiter.lanes.count();
    ayes += (mode.negated ? waiter.lanes - holds : holds).count();
  }
  for (const Waiter& waiter : waiters) {
    const BarrierMode mode = BarrierMode::of(*waiter.operation);
    if (!mode.reduces()) continue;
    Word result = ayes;
    if (mode.kind == BarrierMode::Kind::all) result = ayes == voters;
    if (mode.kind == BarrierMode::Kind::any) result = ayes != 0;
    Word* destination = context_of(waiter).destination(0);
    for (const unsigned lane : waiter.lanes) destination[lane] = result;
  }
}

}  // namespace

void Barriers::reset() { used_ = 0; }

Barriers::Barrier& Barriers::prepare(unsigned number) {
  if (number >= barriers_.size()) barriers_.resize(number + 1);
  Barrier& barrier = barriers_[number];
  if ((used_ >> number & 1) == 0) {
    used_ |= 1U << number;
    barrier.gathered.assign(roster_.lanes.size(), {});
    barrier.has_arrived.assign(roster_.lanes.size(), false);
    barrier.gathering.clear();
    barrier.waiting.clear();
    barrier.arrivals = barrier.live_arrivals = 0;
  }
  return barrier;
}

void Barriers::arrive(const Waiter& waiter, ReleaseListener& listener) {
  const Warp& warp = *waiter.warp;
  const Context context = context_of(waiter);
  const bool as_unit = !warp.reconvergence->runs_paths_independently();
  for_each_segment(warp, waiter.lanes, [&](const Segment& segment) {
    const LaneMask lanes = waiter.lanes & segment.lanes();
    const Word number = context.source(0)[lanes.lowest()];
    const Word threads = context.source(1)[lanes.lowest()];
    if (number >= isa::kBarriersPerBlock) {
      context.fault(FaultKind::illegal_instruction, lanes.lowest(),
                    fmt::format("there is no barrier {}; they are numbered from 0 to 15", number));
    }
    Barrier& barrier = prepare(number);
    barrier.needed =
        threads == 0 ? roster_.lanes.size() : ceil_div(threads, warp.grid->logical_width);
    barrier.gathered[segment.logical_warp()] |=
        segment.to_logical(as_unit ? segment.lanes() : lanes);
    barrier.gathering.push_back({waiter.warp, waiter.operation, lanes});
    admit_if_whole(barrier, segment.logical_warp(), listener);
    open_if_full(barrier, listener);
  });
}

void Barriers::note_exit(unsigned logical_warp, ReleaseListener& listener) {
  for (const unsigned number : SetBits(used_)) {
    Barrier& barrier = barriers_[number];
    if (roster_.lanes[logical_warp].any()) {
      admit_if_whole(barrier, logical_warp, listener);
    } else if (barrier.has_arrived[logical_warp]) {
      --barrier.live_arrivals;
    }
    open_if_full(barrier, listener);
  }
}

void Barriers::admit_if_whole(Barrier& barrier, unsigned logical_warp, ReleaseListener& listener) {
  if (!barrier.gathered[logical_warp].contains(roster_.lanes[logical_warp])) return;
  barrier.gathered[logical_warp] = {};
  ++barrier.arrivals;
  if (!barrier.has_arrived[logical_warp]) ++barrier.live_arrivals;
  barrier.has_arrived[logical_warp] = true;
  std::erase_if(barrier.gathering, [&](const Waiter& waiter) {
    if (segment_of(waiter).logical_warp() != logical_warp) return false;
    if (BarrierMode::of(*waiter.operation).kind == BarrierMode::Kind::arrive) {
      announce({&waiter, 1}, nullptr, listener);
    } else {
      barrier.waiting.push_back(waiter);
    }
    return true;
  });
}

void Barriers::open_if_full(Barrier& barrier, ReleaseListener& listener) const {
  const bool lacks_only_exited =
      barrier.live_arrivals == roster_.warps && barrier.needed <= roster_.lanes.size();
  if (barrier.arrivals == 0 || (barrier.arrivals < barrier.needed && !lacks_only_exited)) return;
  reduce(barrier.waiting);
  announce(barrier.waiting, nullptr, listener);
  barrier.waiting.clear();
  barrier.has_arrived.assign(barrier.has_arrived.size(), false);
  barrier.arrivals = barrier.live_arrivals = 0;
}

void Barriers::explain(const Explain& visit) const {
  for (const unsigned number : SetBits(used_)) {
    const Barrier& barrier = barriers_[number];
    for (const Waiter& waiter : barrier.gathering) {
      const unsigned own = segment_of(waiter).logical_warp();
      visit(waiter,
            fmt::format("{} of warp {} to reach barrier {}",
                        name_lanes(roster_.lanes[own] - barrier.gathered[own]), own, number));
    }
    for (const Waiter& waiter : barrier.waiting) {
      visit(waiter, fmt::format("barrier {}, where {} of {} warps have arrived", number,
                                barrier.arrivals, barrier.needed));
    }
  }
}

}  // namespace heddle
