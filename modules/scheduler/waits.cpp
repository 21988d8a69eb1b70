// What holds each of a scheduler's streams, and until when.
#include <array>
#include <utility>

#include "modules/scheduler/scheduler.hpp"

namespace heddle {

[[gnu::flatten]] void Scheduler::classify(unsigned stream, Cycle now) {
  Stream& state = streams_[stream];
  leave_wait(stream);
  // These causes are laid on the operation that issued last, which `stalled_at` still names.
  if (state.lanes.none()) return enter_wait(state, cause_without_path(stream));
  if (state.held_until > now) {
    enter_wait(state, state.is_asleep ? Stall::sleep : Stall::branch);
    return set_timer(stream, state.held_until, now);
  }
  if (std::exchange(state.must_flush, false)) state.take(fetch->flush(stream, state.pc, now));
  examine_next(stream, now);
}

/// A warp that has no path at all is counted once, on its first stream.
Stall Scheduler::cause_without_path(unsigned stream) const {
  const WarpSlot& warp = warps_[warp_of(stream)];
  const bool stands_for_warp = warp.state != nullptr && warp.state->path.lanes.none() &&
                               stream == stream_of(warp_of(stream), 0);
  if (!stands_for_warp) return Stall::no_warp;
  return warp.state->live.none() ? Stall::drain : warp.waits_for;
}

[[gnu::flatten]] void Scheduler::examine_next(unsigned stream, Cycle now) {
  // In the order of Write::Kind.
  static constexpr std::array kDependencies = {Stall::execution_dependency,
                                               Stall::shuffle_dependency, Stall::memory_dependency};
  Stream& state = streams_[stream];
  state.stalled_at = state.pc;
  if (state.buffered_at > next_slot_) {
    enter_wait(state, Stall::instruction_fetch);
    if (state.buffered_at != kNever) set_timer(stream, state.buffered_at, now);
    return;
  }

  const Operation& operation = operations_[state.pc];
  const auto [write, producer] = scoreboard_.find_hazard(stream, operation, state.lanes);
  const bool may_be_held_back =
      operation.access >= AccessKind::fence ||
      (state.has_late_results && warps_[warp_of(stream)].memory.awaits_l2(operation));
  const bool is_imminent =
      write.usable_if_arithmetic() < now + ReadyStreams::kHorizon && !may_be_held_back;
  if (write.usable() > next_slot_ && !is_imminent) {
    enter_wait(state, kDependencies[static_cast<size_t>(write.kind())], producer);
    if (!write.is_pending()) set_timer(stream, write.usable(), now);
  } else if (may_be_held_back && warps_[warp_of(stream)].memory.holds_back(operation)) {
    enter_wait(state, Stall::fence);
  } else {
    state.cause = kScheduled;
    expect(stream, operation.pipe, write.usable(), now);
  }
}

inline void Scheduler::enter_wait(Stream& state, Stall cause, Pc producer) {
  stalls_.enter(cause);
  state.cause = cause;
  state.producer = producer;
}

void Scheduler::leave_wait(unsigned stream) {
  Stream& state = streams_[stream];
  if (state.cause == kScheduled) [[unlikely]] {
    if (ready_.is_dependent(stream)) blame_dependency(stream);
    ready_.withdraw(stream);
    state.stalled_at = state.pc;
  } else if (state.cause != Stall::no_warp) {
    stalls_.blame(state.cause, state.stalled_at, std::exchange(state.producer, kNoPc));
    stalls_.leave(state.cause);
    timers_.cancel(stream);
  }
  state.cause = Stall::no_warp;
}

void Scheduler::set_timer(unsigned stream, Cycle cycle, Cycle now) {
  timers_.set(stream, cycle);
  wake_from_tick(now, cycle);
}

}  // namespace heddle
