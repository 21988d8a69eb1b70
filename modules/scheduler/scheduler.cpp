#include "modules/scheduler/scheduler.hpp"

#include <algorithm>

#include "modules/messages/machine.hpp"

namespace heddle {

const ChoiceParameter kSchedulerPolicy{"scheduler.policy", "gto", Registry<WarpScheduler>::choices,
                                       "Which of the ready warps issues"};

namespace {

template <class Message, class Handle>
void receive_all(const Inputs<Message>& port, Cycle now, const Handle& handle) {
  port.for_each_ready(now, [&](unsigned /*index*/, Link<Message>& link) {
    do {
      handle(link.pop(now));
    } while (link.ready(now));
  });
}

}  // namespace

Scheduler::Scheduler(const sc_core::sc_module_name& module_name, const Site& site, unsigned number)
    : Unit(module_name, site, Stage::issue),
      number_(number),
      policy_(Registry<WarpScheduler>::create(config()[kSchedulerPolicy], config())),
      shuffle_footprints_(config()[kCollectorsPerPipe]),
      memory_footprints_(config()[kCollectorsPerPipe]) {}

void Scheduler::begin_launch(Cycle now) {
  stalls_.begin(now);
  for (unsigned pipe = 0; pipe < kPipeCount; ++pipe) {
    if (register_file->has_own_unit(static_cast<Pipe>(pipe))) own_pipes_ |= 1U << pipe;
  }
}

void Scheduler::end_launch(Cycle now) {
  lose_slots_until(now);
  stalls_.end();
  table_.shrink();
}

const StallAccount& Scheduler::account(Cycle now) {
  lose_slots_until(now);
  return stalls_;
}

[[gnu::flatten]] void Scheduler::tick(Cycle now) {
  if (now != stalls_.next_slot()) lose_slots_until(now);
  receive_all(results, now, [&](const InFlight& message) { complete(message, now); });
  if (decoded.may_be_ready(now) | releases.may_be_ready(now) | starts.may_be_ready(now)) {
    receive_rare(now);
  }
  table_.expire_timers(now, [&](unsigned warp) { retire_if_done(warp, now); });

  const SlotSet& ready = eligible_.among(table_.candidates(now, *register_file));
  if (!ready.empty()) issue(policy_->pick({ready, table_.arrival_order()}), now);
}

/// Nothing has changed since the last tick, so the same streams were held in all those slots.
[[gnu::flatten]] void Scheduler::lose_slots_until(Cycle end) {
  if (eligible_.is_throttled()) return stalls_.lose_until(end, Stall::throttled);
  const Census census = table_.census();
  if (census.ready == 0) return stalls_.lose_until(end, stalls_.leading_wait(census));
  if (const Cycle backlog = register_file->backlog_until(); backlog > stalls_.next_slot()) {
    stalls_.lose_until(std::min(end, backlog), Stall::register_banks);
  }
  stalls_.lose_until(end, StallAccount::leading_busy_unit(census));
}

inline void Scheduler::complete(const InFlight& message, Cycle now) {
  const Operation& operation = *message.operation;
  const StreamId stream = table_.streams().of(message.warp, message.path);
  const WarpTable::Stream& row = table_.stream(stream);
  const Cycle usable_at = register_file->write_back(message, now);
  if (message.late != nullptr && SpinDetector::is_poll(operation)) {
    apply_late_poll(stream, *message.late, now);
  } else {
    row.kernel->executor.complete(*row.warp, message.late);
  }
  row.kernel->executor.note_completion(*row.warp, operation, usable_at);
  table_.complete(message, usable_at, now);
  if (table_.has_exited(message.warp)) retire_if_done(message.warp, now);
}

/// Its address is gone once it has been applied, and its value is not there before.
[[gnu::noinline]] void Scheduler::apply_late_poll(StreamId stream, LateEffect& poll, Cycle now) {
  const WarpTable::Stream& row = table_.stream(stream);
  const Operation& operation = *poll.operation;
  const unsigned lane = poll.lanes.lowest();
  const Address address = poll.addresses[lane];
  row.kernel->executor.complete(*row.warp, &poll);
  eligible_.note_poll(stream, operation, lane, address, now);
}

[[gnu::noinline]] void Scheduler::receive_rare(Cycle now) {
  receive_all(decoded, now, [&](const Decoded& message) { table_.supply(message, now); });
  receive_all(releases, now, [&](const Release& message) {
    table_.follow(simt_stack->release(message.warp, message.lanes, now), now);
  });
  receive_all(starts, now, [&](const WarpStart& message) {
    simt_stack->start(message.warp, *message.state, message.block.kernel->executor);
    table_.start(message, now);
    eligible_.add(message.warp);
  });
}

[[gnu::noinline]] void Scheduler::retire_if_done(unsigned warp, Cycle now) {
  if (!table_.retire(warp, now)) return;
  eligible_.remove(warp);
  finishes->push(now, {table_.slot(warp).block});
}

inline void Scheduler::issue(StreamId stream, Cycle now) {
  if (table_.streams().are_paired()) [[unlikely]] {
    simt_stack->select(stream);
  }
  const WarpTable::Stream& row = table_.stream(stream);
  if ((own_pipes_ >> static_cast<unsigned>(row.operation->pipe) & 1) != 0) {
    issue_arithmetic(stream, *row.operation, row.pc, now);
  } else {
    issue_other(stream, *row.operation, row.pc, now);
  }
}

inline void Scheduler::issue_arithmetic(StreamId stream, const Operation& operation, Pc pc,
                                        Cycle now) {
  const WarpTable::Stream& row = table_.stream(stream);
  const Step step = row.kernel->executor.issue(*row.warp, operation, now, nullptr);
  stalls_.issue(now, Stall::execution_busy, row.kernel->share.profile, pc);
  table_.pop(stream, now);

  if (const Cycle usable_at = register_file->run(operation, row.owner, now); usable_at != kNever) {
    table_.reserve(stream, operation, pc, usable_at);
    row.kernel->executor.note_completion(*row.warp, operation, usable_at);
    wake_for_room(operation.pipe, now);
  } else {
    table_.reserve_until_back(stream, operation, pc, Write::pending_in_own_unit(now));
  }
  end_issue(stream, operation, pc, step, now);
}

inline void Scheduler::wake_for_room(Pipe pipe, Cycle now) const {
  const Cycle room_at = register_file->room_at(pipe);
  if (room_at >= now + Partition::kWheelCycles) [[unlikely]] {
    return wake_at(room_at);
  }
  alarm().set_soon_if(room_at > now + 1, room_at);
}

[[gnu::noinline, gnu::flatten]] void Scheduler::issue_other(StreamId stream,
                                                            const Operation& operation, Pc pc,
                                                            Cycle now) {
  const Pipe pipe = operation.pipe;
  FootprintRing* ring = pipe == Pipe::memory    ? &memory_footprints_
                        : pipe == Pipe::shuffle ? &shuffle_footprints_
                                                : nullptr;
  Footprint* footprint = ring != nullptr ? ring->next() : nullptr;
  const WarpTable::Stream& row = table_.stream(stream);
  const Step step = row.kernel->executor.issue(*row.warp, operation, now, footprint);
  stalls_.issue(now, busy(pipe), row.kernel->share.profile, pc);
  table_.pop(stream, now);
  if (SpinDetector::is_poll(operation)) note_poll(stream, operation, *footprint, now);

  // A shuffle that has to wait for its members reaches the shuffle unit through the barrier unit.
  const bool is_deferred =
      pipe == Pipe::shuffle && step.arrived.any() && footprint->shuffled.none();
  if (pipe != Pipe::control && !is_deferred) {
    if (ring != nullptr) ring->advance();
    send_to_shared_unit(stream, operation, pc, footprint, now);
  }
  end_issue(stream, operation, pc, step, now);
}

/// A poll whose result comes late is noted when it does.
void Scheduler::note_poll(StreamId stream, const Operation& poll, const Footprint& footprint,
                          Cycle now) {
  const LaneMask lanes = footprint.global | footprint.shared;
  if (lanes.none() || footprint.late != nullptr) return;
  eligible_.note_poll(stream, poll, lanes.lowest(), footprint.addresses[lanes.lowest()], now);
}

inline void Scheduler::send_to_shared_unit(StreamId stream, const Operation& operation, Pc pc,
                                           const Footprint* footprint, Cycle now) {
  const WarpPath owner = table_.stream(stream).owner;
  InFlight message{.operation = &operation,
                   .footprint = footprint,
                   .warp = owner.warp,
                   .scheduler = number_,
                   .path = owner.path};
  if (operation.pipe == Pipe::memory) {
    message.late = footprint->late;
    table_.order(message);
  }
  table_.reserve_until_back(stream, operation, pc,
                            Write::pending_in_shared_unit(now, dependency_on(operation.pipe)));
  register_file->send(message, now);
}

inline void Scheduler::end_issue(StreamId stream, const Operation& operation, Pc pc,
                                 const Step& step, Cycle now) {
  const Pipe pipe = operation.pipe;
  table_.take(stream, pipe, register_file->room_at(pipe) > now + 1, now);
  if (pipe != Pipe::control && !step.consulted_policy) [[likely]] {
    return table_.go_on(stream, now);
  }
  steer(stream, operation, pc, step, now);
}

[[gnu::noinline]] void Scheduler::steer(StreamId stream, const Operation& operation, Pc pc,
                                        Step step, Cycle now) {
  const unsigned warp = table_.stream(stream).owner.warp;
  const WarpTable::Slot& slot = table_.slot(warp);
  if (step.arrived.any()) arrivals->push(now, {{slot.warp, &operation, step.arrived}, slot.block});
  table_.stop_at(stream, pc);
  table_.follow(simt_stack->resolve(stream, operation, pc, step, now), now);
  if (table_.has_exited(warp)) retire_if_done(warp, now);
}

}  // namespace heddle
