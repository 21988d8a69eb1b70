// What reaches a scheduler: warps, instructions, results, releases, and the ends of timed waits.
#include <algorithm>

#include "modules/scheduler/scheduler.hpp"

namespace heddle {

[[gnu::flatten]] void Scheduler::receive_results(Cycle now) {
  results.for_each_ready(now, [&](unsigned /*index*/, Link<InFlight>& link) {
    do {
      complete(link.pop(now), now);
    } while (link.ready(now));
  });
}

void Scheduler::receive_rare(Cycle now) {
  fetched.for_each_ready(now, [&](unsigned /*index*/, Link<Fetched>& link) {
    const auto [stream, supply] = link.pop(now);
    streams_[stream].take(supply);
    if (streams_[stream].cause == Stall::instruction_fetch)
      set_timer(stream, supply.buffered_at, now);
  });
  releases.for_each_ready(now, [&](unsigned /*index*/, Link<Release>& link) {
    while (link.ready(now)) release(link.pop(now), now);
  });
  starts.for_each_ready(now, [&](unsigned /*index*/, Link<WarpStart>& link) {
    while (link.ready(now)) start(link.pop(now), now);
  });
}

void Scheduler::start(const WarpStart& message, Cycle now) {
  if (executor_ != &message.block.kernel->executor) load(*message.block.kernel);
  WarpSlot& warp = warps_[message.warp];
  warp.state = message.state;
  warp.stack.adopt(*warp.state);
  warp.block = message.block;
  warp.running_path = 0;
  progress_[message.warp] = {};
  if (active_.is_capped()) active_.add(message.warp);
  for (unsigned path = 0; path <= path_bits_; ++path) {
    streams_[stream_of(message.warp, path)] = {.warp = warp.state, .lanes = {}};
    arrival_order_[stream_of(message.warp, path)] = warps_started_;
  }
  ++warps_started_;

  const unsigned id = stream_of(message.warp, 0);
  Stream& stream = streams_[id];
  stream.lanes = warp.state->path.lanes;
  stream.pc = warp.state->path.at.pc;
  stream.take(fetch->start(id, stream.pc, now));
  examine_next(id, now);
}

inline void Scheduler::complete(const InFlight& message, Cycle now) {
  const Operation& operation = *message.operation;
  const unsigned stream = stream_of(message.warp, message.path);
  const Cycle usable_at = register_file->write_back(operation, now);
  // A write that can be used at once is nobody's cause, and leaves go_on() its short way.
  const Write::Kind kind =
      usable_at > now ? Write::kind_of(operation.pipe) : Write::Kind::execution;
  scoreboard_.update(stream, operation, Write::usable_at(usable_at, kind));
  streams_[stream].done_at = std::max(streams_[stream].done_at, usable_at);

  WarpSlot& warp = warps_[message.warp];
  const bool was_poll = message.late != nullptr && is_poll(operation);
  const unsigned lane = was_poll ? message.late->lanes.lowest() : 0;
  const Address polled = was_poll ? message.late->addresses[lane] : 0;
  executor_->complete(*warp.state, message.late);
  if (was_poll) note_poll(message.warp, operation, lane, polled, now);
  executor_->note_completion(*warp.state, operation, usable_at);
  --warp.pending;
  if (operation.pipe == Pipe::memory) {
    warp.memory.complete(operation, message.late, message.copy_group);
    note_late_results(message.warp);
    stalls_.set_data_source(message.source);
  }
  const unsigned first = stream_of(message.warp, 0);
  reconsider(first, operation, now);
  if (path_bits_ != 0) [[unlikely]] {
    reconsider(first + 1, operation, now);
  }
  if (streams_[first].cause == Stall::drain) retire_if_done(message.warp, now);
}

inline void Scheduler::reconsider(unsigned stream, const Operation& completed, Cycle now) {
  const Stream& state = streams_[stream];
  if (state.producer == &completed - operations_ || state.cause == Stall::fence) {
    classify(stream, now);
  }
}

void Scheduler::release(const Release& message, Cycle now) {
  executor_->resume(*warps_[message.warp].state, message.lanes);
  follow_paths(message.warp, nullptr, now);
}

void Scheduler::expire_timers(Cycle now) {
  timers_.for_each_due(now, [&](unsigned stream) {
    if (streams_[stream].cause == Stall::drain) {
      retire_if_done(warp_of(stream), now);
    } else {
      classify(stream, now);
    }
  });
}

[[gnu::noinline]] void Scheduler::retire_if_done(unsigned warp, Cycle now) {
  WarpSlot& slot = warps_[warp];
  const Stream& first = streams_[stream_of(warp, 0)];
  const Stream& last = streams_[stream_of(warp, path_bits_)];
  if (first.cause != Stall::drain || slot.pending != 0) return;
  const Cycle done_at = std::max({first.done_at, first.held_until, last.done_at, last.held_until});
  if (done_at > now) return set_timer(stream_of(warp, 0), done_at, now);
  finishes->push(now, {slot.block});
  slot.state = nullptr;
  if (active_.is_capped()) active_.remove(warp);
  classify(stream_of(warp, 0), now);
}

}  // namespace heddle
