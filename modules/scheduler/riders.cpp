// The part of the scheduler that issues packed warps. A rider's operation is computed as any other,
// but takes no slot, collector or unit, and its result comes with that of the warp that carries it.
// Under compaction a warp has one stream, with the warp's own number.
#include <algorithm>

#include "modules/scheduler/scheduler.hpp"

namespace heddle {

void Scheduler::start_legs(Cycle now) {
  const Cycle retry_at = compactor_->start_legs(
      now, [&](unsigned warp, bool is_carried) { table_.set_carried(warp, is_carried, now); });
  if (retry_at != kNever) wake_at(retry_at);
}

void Scheduler::issue_riders(Ride ride, Cycle usable_at, Cycle now) {
  compactor_->after_issue(ride.carrier, *ride.operation, now);
  for (const unsigned rider : ride.riders) {
    announce(rider, now);
    issue_rider(rider, usable_at, now);
    compactor_->after_issue(rider, *ride.operation, now);
  }
  const Pipe pipe = ride.operation->pipe;
  if (usable_at == kNever && pipe != Pipe::memory && pipe != Pipe::shuffle)
    rides_.push_back(std::move(ride));
  // Warps that waited for these may issue now.
  wake_at(now + 1);
}

void Scheduler::issue_rider(StreamId rider, Cycle usable_at, Cycle now) {
  const Issue issue = table_.pick(rider, stalls_.next_slot());
  ResidentKernel& kernel = *issue.row.kernel;
  const Step step = kernel.executor.issue(*issue.row.warp, issue.operation, now, nullptr);
  kernel.share.profile.carried.resize(kernel.code.size);
  ++kernel.share.profile.carried[issue.pc];
  table_.pop(issue, now);
  table_.take(issue, 0, now);

  const bool steers = issue.operation.pipe == Pipe::control;
  if (usable_at == kNever) {
    table_.reserve_until_back(issue, Write::pending_in_own_unit(now));
  } else if (!steers) {
    table_.reserve(issue, usable_at);
    kernel.executor.note_completion(*issue.row.warp, issue.operation, usable_at);
  }
  if (!steers && !step.consulted_policy) return table_.go_on(issue, now);
  steer(rider, issue.pc, step.arrived, step.sleep_nanoseconds, now);
}

void Scheduler::complete_riders(const InFlight& carrier, Cycle usable_at, Cycle now) {
  const auto ride = std::ranges::find_if(rides_, [&](const Ride& each) {
    return each.carrier == carrier.warp && each.operation == carrier.operation;
  });
  if (ride == rides_.end()) return;
  for (const unsigned rider : ride->riders) {
    const WarpTable::Stream& row = table_.stream(rider);
    row.kernel->executor.note_completion(*row.warp, *carrier.operation, usable_at);
    table_.complete({.operation = carrier.operation, .warp = row.owner.warp}, usable_at, now);
    if (table_.has_exited(rider)) retire_if_done(rider, now);
  }
  rides_.erase(ride);
}

}  // namespace heddle
