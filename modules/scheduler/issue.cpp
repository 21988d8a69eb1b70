// The scheduler's second half: running the chosen operation, and keeping its warp's streams on the
// paths that the reconvergence policy then offers.
#include "modules/messages/machine.hpp"
#include "modules/scheduler/scheduler.hpp"

namespace heddle {

void Scheduler::issue(unsigned stream, Cycle now) {
  const unsigned warp = warp_of(stream);
  const auto path = static_cast<uint8_t>(stream & path_bits_);
  WarpSlot& slot = warps_[warp];
  if (path != slot.running_path) [[unlikely]] {
    executor_->swap_paths(*slot.state);
    slot.running_path = path;
  }

  const Pc pc = streams_[stream].pc;
  const Operation& operation = operations_[pc];
  Footprint* footprint = next_footprint(operation.pipe);
  const Step step = executor_->step(*slot.state, now, footprint);
  stalls_.issue(now);
  take_from_buffer(stream, now);

  // A shuffle that has to wait for its members reaches the shuffle unit through the barrier unit.
  const bool is_deferred =
      operation.pipe == Pipe::shuffle && step.arrived.any() && footprint->shuffled.none();
  if (operation.pipe != Pipe::control && !is_deferred) {
    send_down_pipe(stream,
                   {.operation = &operation,
                    .footprint = footprint,
                    .warp = static_cast<uint16_t>(warp),
                    .scheduler = number_,
                    .path = path},
                   pc, now);
  }
  if (operation.pipe != Pipe::control && !step.consulted_policy) [[likely]] {
    classify(stream);
    return;
  }

  if (step.arrived.any()) {
    arrivals->push(now, {{slot.state, &operation, step.arrived}, slot.block});
    if (operation.control == Control::barrier) slot.waits_for = Stall::barrier;
    if (operation.control == Control::collective) slot.waits_for = Stall::collective_wait;
  }
  const bool branches = operation.pipe == Pipe::control && operation.control != Control::barrier;
  const ControlEvent event{.stream = static_cast<StreamId>(stream),
                           .activity = {},
                           .sleep_nanoseconds = step.sleep_nanoseconds};
  if (slot.state->path.lanes.none()) streams_[stream_of(warp, 0)].stalled_at = pc;
  follow_paths(warp, branches ? &event : nullptr, now);
  retire_if_done(warp, now);
}

Footprint* Scheduler::next_footprint(Pipe pipe) {
  if (pipe != Pipe::shuffle && pipe != Pipe::memory) return nullptr;
  FootprintRing& ring = footprints_[pipe == Pipe::memory ? 1 : 0];
  if (ring.footprints.empty()) [[unlikely]] {
    ring.footprints.resize(config()[kCollectorsPerPipe]);
  }
  return &ring.footprints[ring.next];
}

void Scheduler::take_from_buffer(unsigned stream, Cycle now) {
  Stream& state = streams_[stream];
  ++state.pc;
  --state.buffered;
  if (++state.freed < bundle_size_ && state.buffered != 0) return;
  fetch_requests->push(now, {static_cast<StreamId>(stream), state.epoch, kNoPc, state.freed});
  state.freed = 0;
}

void Scheduler::send_down_pipe(unsigned stream, InFlight message, Pc pc, Cycle now) {
  const Operation& operation = *message.operation;
  WarpSlot& warp = warps_[message.warp];
  if (message.footprint != nullptr) {
    FootprintRing& ring = footprints_[operation.pipe == Pipe::memory ? 1 : 0];
    if (++ring.next == ring.footprints.size()) ring.next = 0;
    if (operation.pipe == Pipe::memory) message.copy_group = warp.memory.issue(operation);
  }
  scoreboard_.reserve(stream, operation, pc, streams_[stream].lanes);
  ++warp.in_flight;
  issued->push(now, message);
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

void Scheduler::follow_path(unsigned stream, const Path& path, ControlEvent event, bool is_held,
                            Cycle now) {
  Stream& state = streams_[stream];
  state.lanes = path.lanes;
  if (path.lanes.any() && path.at.pc != state.pc) {
    state.pc = event.restart_at = path.at.pc;
    state.buffered = state.freed = 0;
    ++state.epoch;
    is_held = true;
  }
  // Without a path there is nothing to hold, but work on the stack is still counted.
  if (path.lanes.any() ? is_held : event.activity.pushes + event.activity.pops != 0) {
    event.stream = stream;
    event.epoch = state.epoch;
    control_events->push(now, event);
    ++state.unresolved;
    state.is_asleep = event.sleep_nanoseconds != 0;
  }
  classify(stream);
}

}  // namespace heddle
