// How the scheduler keeps a warp's streams on the paths that the reconvergence policy offers.
#include <algorithm>

#include "modules/scheduler/scheduler.hpp"

namespace heddle {

void Scheduler::follow_control(unsigned stream, const Operation& operation, Step step, Cycle now) {
  const unsigned warp = warp_of(stream);
  WarpSlot& slot = warps_[warp];
  if (step.arrived.any()) {
    arrivals->push(now, {{slot.state, &operation, step.arrived}, slot.block});
    if (operation.control == Control::barrier) slot.waits_for = Stall::barrier;
    if (operation.control == Control::collective) slot.waits_for = Stall::collective_wait;
  }
  const bool branches = operation.pipe == Pipe::control && operation.control != Control::barrier;
  const ControlEvent event{.activity = {}, .sleep_nanoseconds = step.sleep_nanoseconds};
  Stream& first = streams_[stream_of(warp, 0)];
  if (slot.state->path.lanes.none()) first.stalled_at = &operation - operations_;
  follow_paths(warp, branches ? &event : nullptr, now);
  if (first.cause == Stall::drain) retire_if_done(warp, now);
}

/// `branch` is set if a branch has just issued: the running path is then held even if it goes
/// straight on.
void Scheduler::follow_paths(unsigned warp, const ControlEvent* branch, Cycle now) {
  WarpSlot& slot = warps_[warp];
  Reconvergence& policy = *slot.state->reconvergence;
  ControlEvent event = branch != nullptr ? *branch : ControlEvent{};
  event.activity = policy.take_activity();
  const bool is_held = branch != nullptr || event.activity.pushes + event.activity.pops != 0;
  if (path_bits_ == 0) {
    follow_path(warp, slot.state->path, event, is_held, now);
    return;
  }

  // A path that a stream already follows stays on it, and is not disturbed.
  const Path second = slot.state->path.lanes.any() ? policy.second_path() : Path{};
  const LaneMask other_lanes = streams_[stream_of(warp, slot.running_path ^ 1)].lanes;
  const bool other_takes_over = other_lanes.any() && other_lanes == slot.state->path.lanes;
  const unsigned changed = slot.running_path;
  if (other_takes_over) slot.running_path ^= 1;
  follow_path(stream_of(warp, changed ^ 1), other_takes_over ? slot.state->path : second, {}, false,
              now);
  follow_path(stream_of(warp, changed), other_takes_over ? second : slot.state->path, event,
              is_held, now);
}

void Scheduler::follow_path(unsigned stream, const Path& path, const ControlEvent& event,
                            bool is_held, Cycle now) {
  Stream& state = streams_[stream];
  if (state.cause == kScheduled) leave_wait(stream);
  state.lanes = path.lanes;
  if (path.lanes.any() && path.at.pc != state.pc) {
    state.pc = path.at.pc;
    state.must_flush = is_held = true;
  }
  // Without a path there is nothing to hold, but work on the stack is still counted.
  if (path.lanes.any() ? is_held : event.activity.pushes + event.activity.pops != 0) {
    state.held_until = std::max(state.held_until, simt_stack->resolve(event, now));
    state.is_asleep = event.sleep_nanoseconds != 0;
  }
  classify(stream, now);
}

}  // namespace heddle
