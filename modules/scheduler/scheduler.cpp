#include "modules/scheduler/scheduler.hpp"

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

constexpr Producer::Kind kind_of(Pipe pipe) {
  if (pipe == Pipe::memory) return Producer::Kind::memory;
  return pipe == Pipe::shuffle ? Producer::Kind::shuffle : Producer::Kind::execution;
}

/// What holds a stream, by the pipe of its next operation and the kind of producer that it awaits.
constexpr auto kCauses = [] {
  constexpr std::array kBusy = {Stall::memory_busy, Stall::shuffle_busy, Stall::execution_busy};
  std::array<std::array<Stall, 4>, kPipeCount> causes{};
  for (unsigned pipe = 0; pipe < kPipeCount; ++pipe) {
    causes[pipe] = {Stall::memory_dependency, Stall::shuffle_dependency,
                    Stall::execution_dependency,
                    kBusy[static_cast<size_t>(kind_of(static_cast<Pipe>(pipe)))]};
  }
  return causes;
}();

}  // namespace

Scheduler::Scheduler(const sc_core::sc_module_name& module_name, const Site& site, unsigned number)
    : Unit(module_name, site, Stage::issue),
      number_(number),
      path_bits_(streams_per_warp(config()) - 1),
      bundle_size_(bundle_size(config())),
      streams_(warps_per_scheduler(config()) << path_bits_),
      warps_(warps_per_scheduler(config())),
      policy_(Registry<WarpScheduler>::create(config()[kSchedulerPolicy], config())),
      arrival_order_(streams_.size()),
      candidates_(streams_.size()),
      active_(config()[kMaxActiveWarps], warps_.size(), 1U << path_bits_) {
  ready_.fill(candidates_);
}

void Scheduler::begin_launch(const ActiveKernel& kernel, Cycle now) {
  executor_ = kernel.executor;
  operations_ = kernel.grid.program.operations.data();
  const unsigned warps =
      ceil_div(kernel.blocks_per_sm * kernel.grid.warps_per_block, config()[kSchedulersPerSm]);
  scoreboard_.reset(warps << path_bits_, kernel.grid.program.warp_rows, path_bits_ != 0);
  stalls_.begin(kernel.grid.profile, now);
}

void Scheduler::list_state(WorkingSet& set) const {
  list_members(*this, set);
  set.add_elements(streams_);
  set.add_elements(warps_);
  set.add_elements(arrival_order_);
  set.add_object(*policy_);
  scoreboard_.list_state(set);
  for (const WarpSlot& warp : warps_) {
    if (warp.state != nullptr) executor_->list_state(*warp.state, set);
  }
  for (const FootprintRing& ring : footprints_) set.add_elements(ring.footprints);
}

[[gnu::flatten]] void Scheduler::tick(Cycle now) {
  stalls_.settle(now);
  receive(now);

  if (ready_pipes_ != 0) {
    gather_candidates(now);
    if (candidates_.empty() || (active_.is_capped() && !apply_cap())) return turn_away(now);
    issue(policy_->pick({candidates_, arrival_order_}), now);
    if (ready_pipes_ != 0) return wake_after(now);
  }
  stalls_.set_cause(stalls_.leading_cause());
}

/// Streams are ready, but none may issue.
void Scheduler::turn_away(Cycle now) {
  bool has_room = false;
  for (const unsigned pipe : SetBits(ready_pipes_)) {
    has_room |= static_cast<Pipe>(pipe) == Pipe::control || collectors[pipe].can_push(now);
  }
  if (has_room) {
    stalls_.set_cause(Stall::throttled);
  } else if (now < banks_backlogged_until_) {
    stalls_.set_cause(Stall::register_banks);
    wake_at(banks_backlogged_until_);
  } else {
    stalls_.set_cause(stalls_.leading_cause());
  }
}

void Scheduler::receive(Cycle now) {
  while (completed->ready(now)) complete(completed->pop(now), now);
  while (guards->ready(now)) complete(guards->pop(now), now);
  while (decoded->ready(now)) {
    const Bundle bundle = decoded->pop(now);
    Stream& stream = streams_[bundle.stream];
    if (bundle.epoch != stream.epoch) continue;
    stream.buffered += bundle.count;
    if (stream.cause == Stall::instruction_fetch) classify(bundle.stream);
  }
  if (resolved->ready(now) || releases.may_hold_any() || !starts->empty() ||
      !bank_backlog->empty()) {
    receive_rare(now);
  }
}

[[gnu::noinline]] void Scheduler::receive_rare(Cycle now) {
  while (resolved->ready(now)) {
    const unsigned id = resolved->pop(now).stream;
    if (--streams_[id].unresolved != 0) continue;
    streams_[id].is_asleep = false;
    classify(id);
    retire_if_done(warp_of(id), now);
  }
  releases.for_each_ready(now, [&](unsigned /*index*/, Link<Release>& link) {
    while (link.ready(now)) release(link.pop(now), now);
  });
  while (starts->ready(now)) start(starts->pop(now), now);
  while (bank_backlog->ready(now)) {
    banks_backlogged_until_ = std::max(banks_backlogged_until_, bank_backlog->pop(now).until + 1);
  }
}

[[gnu::noinline]] void Scheduler::start(const WarpStart& message, Cycle now) {
  WarpSlot& warp = warps_[message.warp];
  warp.state = message.state;
  warp.block = message.block;
  warp.running_path = 0;
  if (active_.is_capped()) active_.add(message.warp);
  for (unsigned path = 0; path <= path_bits_; ++path) {
    const unsigned id = stream_of(message.warp, path);
    streams_[id] = {.lanes = {}, .pc = kNoPc, .epoch = streams_[id].epoch};
    arrival_order_[id] = warps_started_;
  }
  ++warps_started_;

  const unsigned id = stream_of(message.warp, 0);
  Stream& stream = streams_[id];
  stream.lanes = warp.state->path.lanes;
  stream.pc = warp.state->path.at.pc;
  fetch_requests->push(now, {static_cast<StreamId>(id), ++stream.epoch, stream.pc});
  classify(id);
}

void Scheduler::complete(const InFlight& message, Cycle now) {
  const Operation& operation = *message.operation;
  WarpSlot& warp = warps_[message.warp];
  scoreboard_.release(stream_of(message.warp, message.path), operation);
  executor_->note_completion(*warp.state, operation, now);
  if (operation.pipe == Pipe::memory) {
    warp.memory.complete(operation, message.copy_group);
    stalls_.set_data_source(message.source);
  }
  const auto pc = static_cast<Pc>(&operation - operations_);
  const unsigned first = stream_of(message.warp, 0);
  reconsider(first, pc);
  if (path_bits_ != 0) [[unlikely]] {
    reconsider(first + 1, pc);
  }
  --warp.in_flight;
  if (streams_[first].cause == Stall::drain) retire_if_done(message.warp, now);
}

inline void Scheduler::reconsider(unsigned stream, Pc completed_pc) {
  const Stream& state = streams_[stream];
  if (state.producer != completed_pc && state.cause != Stall::fence) return;
  leave_wait(state);
  examine_next(stream);
}

void Scheduler::release(const Release& message, Cycle now) {
  executor_->resume(*warps_[message.warp].state, message.lanes);
  follow_paths(message.warp, nullptr, now);
}

[[gnu::noinline]] void Scheduler::retire_if_done(unsigned warp, Cycle now) {
  WarpSlot& slot = warps_[warp];
  const Stream& first = streams_[stream_of(warp, 0)];
  const Stream& last = streams_[stream_of(warp, path_bits_)];
  if (first.cause != Stall::drain || slot.in_flight != 0 || first.unresolved + last.unresolved != 0)
    return;
  finishes->push(now, {slot.block});
  slot.state = nullptr;
  if (active_.is_capped()) active_.remove(warp);
  classify_warp(warp);
}

[[gnu::flatten, gnu::noinline]] void Scheduler::classify(unsigned stream) {
  Stream& state = streams_[stream];
  if (is_busy_unit(state.cause)) {
    leave_ready(stream);
  } else if (state.cause != Stall::no_warp) {
    leave_wait(state);
  }
  // These causes are laid on the operation that issued last, which `stalled_at` still names.
  if (state.lanes.none()) {
    enter_wait(state, cause_without_path(stream));
  } else if (state.unresolved != 0) {
    enter_wait(state, state.is_asleep ? Stall::sleep : Stall::branch);
  } else {
    examine_next(stream);
  }
}

/// A warp that has no path at all is counted once, on its first stream.
Stall Scheduler::cause_without_path(unsigned stream) const {
  const WarpSlot& warp = warps_[warp_of(stream)];
  const bool stands_for_warp = warp.state != nullptr && warp.state->path.lanes.none() &&
                               stream == stream_of(warp_of(stream), 0);
  if (!stands_for_warp) return Stall::no_warp;
  return warp.state->live.none() ? Stall::drain : warp.waits_for;
}

inline void Scheduler::examine_next(unsigned stream) {
  Stream& state = streams_[stream];
  state.stalled_at = state.pc;
  if (state.buffered == 0) return enter_wait(state, Stall::instruction_fetch);

  const Operation& operation = operations_[state.pc];
  const Producer producer = scoreboard_.find_producer(stream, operation, state.lanes);
  const bool is_ready = producer.is_none();
  if (operation.access >= AccessKind::fence && is_ready &&
      warps_[warp_of(stream)].memory.holds_back(operation)) [[unlikely]] {
    return enter_wait(state, Stall::fence);
  }
  // Without a branch on `is_ready`, which is as good as random.
  const auto pipe = static_cast<unsigned>(operation.pipe);
  enter_wait(state, kCauses[pipe][static_cast<size_t>(producer.kind())], producer.pc());
  state.pipe = operation.pipe;
  ready_[pipe].insert_if(is_ready, stream);
  ready_pipes_ |= uint32_t{is_ready} << pipe;
}

inline void Scheduler::enter_wait(Stream& state, Stall cause, Pc producer) {
  stalls_.enter(cause);
  state.cause = cause;
  state.producer = producer;
}

inline void Scheduler::leave_wait(const Stream& state) {
  stalls_.blame(state.cause, state.stalled_at, state.producer);
  stalls_.leave(state.cause);
}

inline void Scheduler::leave_ready(unsigned stream) {
  const Stream& state = streams_[stream];
  stalls_.blame_ready(state.cause, state.stalled_at);
  stalls_.leave(state.cause);
  const auto pipe = static_cast<unsigned>(state.pipe);
  ready_[pipe].erase(stream);
  ready_pipes_ ^= uint32_t{ready_[pipe].empty()} << pipe;
}

void Scheduler::classify_warp(unsigned warp) {
  for (unsigned path = 0; path <= path_bits_; ++path) classify(stream_of(warp, path));
}

/// The ready streams whose pipe has room. The control pipe always has.
void Scheduler::gather_candidates(Cycle now) {
  constexpr auto kControl = static_cast<unsigned>(Pipe::control);
  candidates_.clear();
  candidates_.merge_if(true, ready_[kControl]);
  for (const unsigned pipe : SetBits(ready_pipes_ & low_bits(kControl))) {
    candidates_.merge_if(collectors[pipe].has_room(now), ready_[pipe]);
  }
}

/// Returns whether any candidate is left.
[[gnu::noinline]] bool Scheduler::apply_cap() {
  candidates_ &=
      active_.streams([&](unsigned warp) { return warps_[warp].state->path.lanes.any(); });
  return !candidates_.empty();
}

inline void Scheduler::issue(unsigned stream, Cycle now) {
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
    leave_ready(stream);
    examine_next(stream);
  } else {
    follow_control(stream, operation, step, now);
  }
}

inline Footprint* Scheduler::next_footprint(Pipe pipe) {
  if (pipe != Pipe::shuffle && pipe != Pipe::memory) return nullptr;
  FootprintRing& ring = footprints_[pipe == Pipe::memory ? 1 : 0];
  if (ring.footprints.empty()) [[unlikely]] {
    ring.footprints.resize(config()[kCollectorsPerPipe]);
  }
  return &ring.footprints[ring.next];
}

inline void Scheduler::take_from_buffer(unsigned stream, Cycle now) {
  Stream& state = streams_[stream];
  ++state.pc;
  --state.buffered;
  if (++state.freed < bundle_size_ && state.buffered != 0) return;
  fetch_requests->push(now, {static_cast<StreamId>(stream), state.epoch, kNoPc, state.freed});
  state.freed = 0;
}

inline void Scheduler::send_down_pipe(unsigned stream, InFlight message, Pc pc, Cycle now) {
  const Operation& operation = *message.operation;
  WarpSlot& warp = warps_[message.warp];
  if (message.footprint != nullptr) {
    FootprintRing& ring = footprints_[operation.pipe == Pipe::memory ? 1 : 0];
    if (++ring.next == ring.footprints.size()) ring.next = 0;
    if (operation.pipe == Pipe::memory) message.copy_group = warp.memory.issue(operation);
  }
  scoreboard_.reserve(stream, operation, {pc, kind_of(operation.pipe)}, streams_[stream].lanes);
  ++warp.in_flight;
  issued->push(now, message);
}

}  // namespace heddle
