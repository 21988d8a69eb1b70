#include "modules/scheduler/scheduler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "modules/messages/machine.hpp"

namespace heddle {

const ChoiceParameter kSchedulerPolicy{"scheduler.policy", "gto", Registry<WarpScheduler>::choices,
                                       "Which of the ready warps issues"};

namespace {

const IntegerParameter kMaxActiveWarps{"scheduler.max_active_warps",
                                       0,
                                       {0, 16384},
                                       "warps",
                                       "Only so many of a scheduler's oldest warps may issue, not "
                                       "counting those at barriers; 0 is no cap"};

/// By pipe.
constexpr auto kBusyCauses = [] {
  std::array<Stall, kPipeCount> causes{};
  causes.fill(Stall::execution_busy);
  causes[static_cast<size_t>(Pipe::shuffle)] = Stall::shuffle_busy;
  causes[static_cast<size_t>(Pipe::memory)] = Stall::memory_busy;
  return causes;
}();

constexpr unsigned bit_of(Pipe pipe) { return 1U << static_cast<unsigned>(pipe); }

}  // namespace

Scheduler::Scheduler(const sc_core::sc_module_name& module_name, const Site& site, unsigned number)
    : Unit(module_name, site, Stage::issue),
      number_(number),
      path_bits_(streams_per_warp(config()) - 1),
      streams_(warps_per_scheduler(config()) << path_bits_),
      warps_(warps_per_scheduler(config())),
      ready_(streams_.size()),
      timers_(streams_.size()),
      policy_(Registry<WarpScheduler>::create(config()[kSchedulerPolicy], config())),
      arrival_order_(streams_.size()),
      active_(config()[kMaxActiveWarps], warps_.size(), 1U << path_bits_),
      progress_(warps_.size()) {
  is_restricted_ = active_.is_capped();
}

void Scheduler::begin_launch(Cycle now) {
  next_slot_ = now;
  executor_ = nullptr;
}

void Scheduler::load(ResidentKernel& kernel) {
  executor_ = &kernel.executor;
  const Program& program = kernel.launch.grid.program;
  const unsigned streams = kernel.launch.streams_per_scheduler;
  operations_ = program.operations.data();
  scoreboard_.reset(streams, program.scoreboarded_rows, path_bits_ != 0);
  stalls_.begin(kernel.share.profile);
  fetch->load_code(kernel.launch.code_base, program.operations.size(), streams);
  for (unsigned pipe = 0; pipe < kPipeCount; ++pipe) {
    if (register_file->has_own_unit(static_cast<Pipe>(pipe))) own_pipes_ |= 1U << pipe;
  }
}

void Scheduler::end_launch(Cycle now) {
  lose_slots_until(now);
  stalls_.end();
}

const StallAccount& Scheduler::account(Cycle now) {
  lose_slots_until(now);
  return stalls_;
}

[[gnu::flatten]] void Scheduler::tick(Cycle now) {
  if (now != next_slot_) lose_slots_until(now);
  if (results.may_be_ready(now)) receive_results(now);
  if (fetched.may_be_ready(now) | releases.may_be_ready(now) | starts.may_be_ready(now)) {
    receive_rare(now);
  }
  if (timers_.may_be_due(now)) expire_timers(now);

  const SlotSet* candidates =
      &ready_.advance(now, *register_file, [&](unsigned first, uint64_t freed) {
        if (stalls_.has_open(Stall::execution_dependency) && freed != 0) {
          blame_dependency(first + std::countr_zero(freed));
        }
      });
  if (is_restricted_) [[unlikely]] {
    if (active_.is_capped()) candidates = &uncapped(*candidates);
    candidates = &without_spinners(*candidates);
  }
  if (!candidates->empty()) issue(policy_->pick({*candidates, arrival_order_}), now);
}

/// Nothing has changed since the last tick, so one cause held all those slots.
[[gnu::flatten]] void Scheduler::lose_slots_until(Cycle end) {
  const Stall cause = is_throttled_ ? Stall::throttled : stalls_.leading_cause(ready_.census());
  Cycle from = std::exchange(next_slot_, end);
  if (is_busy_unit(cause) && from < register_file->backlog_until()) [[unlikely]] {
    const Cycle slots = std::min(end, register_file->backlog_until()) - from;
    stalls_.lose(Stall::register_banks, slots);
    from += slots;
  }
  stalls_.lose(cause, end - from);
}

[[gnu::noinline]] void Scheduler::blame_dependency(unsigned stream) {
  const Stream& state = streams_[stream];
  stalls_.blame(Stall::execution_dependency, state.pc,
                scoreboard_.find_hazard(stream, operations_[state.pc], state.lanes).producer);
}

/// The candidates that the cap on active warps leaves.
[[gnu::noinline]] const SlotSet& Scheduler::uncapped(const SlotSet& candidates) {
  const SlotSet& left = active_.among(
      candidates, [&](unsigned warp) { return warps_[warp].state->path.lanes.any(); });
  is_throttled_ = left.empty() && !candidates.empty();
  return left;
}

inline void Scheduler::issue(unsigned stream, Cycle now) {
  if (path_bits_ != 0) [[unlikely]] {
    switch_to_path(stream);
  }
  const Pc pc = streams_[stream].pc;
  const Operation& operation = operations_[pc];
  if ((own_pipes_ & bit_of(operation.pipe)) != 0) {
    issue_arithmetic(stream, operation, pc, now);
  } else {
    issue_other(stream, operation, pc, now);
  }
}

inline void Scheduler::issue_arithmetic(unsigned stream, const Operation& operation, Pc pc,
                                        Cycle now) {
  const Step step = executor_->issue(*streams_[stream].warp, operation, now, nullptr);
  take_slot(stream, Stall::execution_busy, pc, now);
  run_on_own_unit(stream, operation, pc, now);
  end_issue(stream, operation, step, now);
}

[[gnu::noinline, gnu::flatten]] void Scheduler::issue_other(unsigned stream,
                                                            const Operation& operation, Pc pc,
                                                            Cycle now) {
  const Pipe pipe = operation.pipe;
  Footprint* footprint = next_footprint(pipe);
  const Step step = executor_->issue(*streams_[stream].warp, operation, now, footprint);
  take_slot(stream, kBusyCauses[static_cast<size_t>(pipe)], pc, now);
  if (is_poll(operation) && footprint->late == nullptr) {
    if (const LaneMask lanes = footprint->global | footprint->shared; lanes.any()) {
      note_poll(warp_of(stream), operation, lanes.lowest(), footprint->addresses[lanes.lowest()],
                now);
    }
  }
  // A shuffle that has to wait for its members reaches the shuffle unit through the barrier unit.
  const bool is_deferred =
      pipe == Pipe::shuffle && step.arrived.any() && footprint->shuffled.none();
  if (pipe != Pipe::control && !is_deferred) send_to_shared_unit(stream, footprint, pc, now);
  end_issue(stream, operation, step, now);
}

inline void Scheduler::take_slot(unsigned stream, Stall busy_cause, Pc pc, Cycle now) {
  stalls_.issue();
  stalls_.blame_ready(busy_cause, pc);
  next_slot_ = now + 1;
  Stream& state = streams_[stream];
  state.pc = pc + 1;
  if (state.pc == state.supply_end) state.take(fetch->advance(stream, state.pc, now));
}

inline void Scheduler::end_issue(unsigned stream, const Operation& operation, const Step& step,
                                 Cycle now) {
  const Pipe pipe = operation.pipe;
  wake_soon_if(ready_.take(stream, pipe, register_file->room_at(pipe) > now + 1), now + 1);
  if (pipe != Pipe::control && !step.consulted_policy) [[likely]] {
    return go_on(stream, *(&operation + 1), now);
  }
  Stream& state = streams_[stream];
  state.stalled_at = &operation - operations_;
  state.cause = Stall::no_warp;
  follow_control(stream, operation, step, now);
}

[[gnu::noinline]] void Scheduler::switch_to_path(unsigned stream) {
  WarpSlot& slot = warps_[warp_of(stream)];
  const auto path = static_cast<uint8_t>(stream & path_bits_);
  if (std::exchange(slot.running_path, path) != path) executor_->swap_paths(*slot.state);
}

inline Footprint* Scheduler::next_footprint(Pipe pipe) {
  if (pipe != Pipe::shuffle && pipe != Pipe::memory) return nullptr;
  FootprintRing& ring = footprints_[pipe == Pipe::memory ? 1 : 0];
  if (ring.next == nullptr) [[unlikely]] {
    ring.footprints.resize(config()[kCollectorsPerPipe]);
    ring.next = ring.footprints.data();
  }
  return ring.next;
}

inline void Scheduler::run_on_own_unit(unsigned stream, const Operation& operation, Pc pc,
                                       Cycle now) {
  const Cycle usable_at = register_file->run(operation, now);
  Stream& state = streams_[stream];
  scoreboard_.reserve(stream, operation, pc, Write::usable_at(usable_at), state.lanes);
  state.done_at = std::max(state.done_at, usable_at);
  const Cycle room_at = register_file->room_at(operation.pipe);
  if (room_at < now + Partition::kWheelCycles) [[likely]] {
    wake_soon_if(room_at > now + 1, room_at);
  } else {
    wake_at(room_at);
  }
  executor_->note_completion(*state.warp, operation, usable_at);
}

inline void Scheduler::send_to_shared_unit(unsigned stream, Footprint* footprint, Pc pc,
                                           Cycle now) {
  const Operation& operation = operations_[pc];
  WarpSlot& warp = warps_[warp_of(stream)];
  InFlight message{.operation = &operation,
                   .footprint = footprint,
                   .warp = static_cast<uint16_t>(warp_of(stream)),
                   .scheduler = number_,
                   .path = static_cast<uint8_t>(stream & path_bits_)};
  if (operation.pipe == Pipe::memory) {
    footprints_[1].advance();
    message.late = footprint->late;
    message.copy_group = warp.memory.issue(operation, message.late);
    note_late_results(message.warp);
  } else if (operation.pipe == Pipe::shuffle) {
    footprints_[0].advance();
  }
  ++warp.pending;
  scoreboard_.reserve(stream, operation, pc,
                      Write::pending_since(now, Write::kind_of(operation.pipe)),
                      streams_[stream].lanes);
  register_file->send(message, now);
}

/// The usual case of examine_next(), which takes no branch on whether the stream has to wait.
inline void Scheduler::go_on(unsigned stream, const Operation& operation, Cycle now) {
  const Stream& state = streams_[stream];
  if (state.buffered_at <= next_slot_ && !state.has_late_results) [[likely]] {
    const Cycle usable_at = scoreboard_.arithmetic_usable_at(stream, operation);
    if (usable_at < now + ReadyStreams::kHorizon && operation.access < AccessKind::fence) {
      return expect(stream, operation.pipe, usable_at, now);
    }
  }
  examine_next(stream, now);
}

}  // namespace heddle
