#include "modules/scheduler/warp_table.hpp"

#include <utility>

namespace heddle {

WarpTable::WarpTable(const Config& config, const Call<InstructionBuffers>& decode,
                     const Alarm& scheduler, StallAccount& stalls)
    : streams_(config),
      decode_(decode),
      scheduler_(scheduler),
      stalls_(stalls),
      rows_(streams_.count()),
      filings_(streams_.count()),
      slots_(streams_.warps()),
      scoreboard_(streams_),
      ready_(streams_.count()),
      timers_(streams_.count()),
      seniority_(streams_.count()) {}

void WarpTable::start(const WarpStart& message, Cycle now) {
  Warp& warp = *message.state;
  ResidentKernel& kernel = *message.block.kernel;
  if (kernel.share.profile.stalls.empty()) kernel.share.profile.stalls.resize(kernel.code.size);
  // Room for all the streams that the kernel can have here, so that it is made once.
  scoreboard_.make_room(
      std::max(kernel.launch.streams_per_scheduler, streams_.of(message.warp + 1)),
      kernel.launch.grid.program.scoreboarded_rows);

  slots_[message.warp].warp = &warp;
  slots_[message.warp].block = message.block;
  for (unsigned path = 0; path < streams_.per_warp(); ++path) {
    const StreamId id = streams_.of(message.warp, path);
    rows_[id] = {
        .warp = &warp, .kernel = &kernel, .owner = {message.warp, static_cast<uint8_t>(path)}};
    filings_[id] = {};
  }
  seniority_.add(streams_.of(message.warp), streams_.per_warp());

  const StreamId id = streams_.of(message.warp);
  Stream& row = rows_[id];
  go_to(row, warp.path.at.pc);
  row.held_until = now;
  scoreboard_.set_lanes(id, warp.path.lanes);
  accept(row, decode_->start(id, kernel.code, row.pc, now));
  file(row, id, now, now);
}

void WarpTable::supply(const Decoded& message, Cycle now) {
  if (filings_[message.stream].is_carried) return;
  Stream& row = rows_[message.stream];
  accept(row, message.supply);
  if (filings_[message.stream].cause == Stall::instruction_fetch) {
    set_timer(message.stream, row.buffered_at, now);
  }
}

[[gnu::flatten]] void WarpTable::follow(std::span<const Course> courses, Cycle now) {
  for (const Course& course : courses) {
    Stream& row = rows_[course.stream];
    unfile(row, course.stream);
    if (course.is_redirected) go_to(row, course.pc);
    row.is_redirected |= course.is_redirected;
    row.hold = course.hold;
    row.held_until = course.lanes.any() ? course.resolved_at : kNever;
    row.done_at = std::max(row.done_at, course.resolved_at);
    scoreboard_.set_lanes(course.stream, course.lanes);
    flush_and_file(row, course.stream, now);
  }
}

[[gnu::flatten]] void WarpTable::complete(const InFlight& message, Cycle usable_at, Cycle now) {
  const Operation& operation = *message.operation;
  const StreamId id = streams_.of(message.warp, message.path);
  // A write that can be used at once is nobody's cause, and file() then takes its usual way.
  scoreboard_.update(
      id, operation,
      usable_at > now ? Write(usable_at, dependency_on(operation.pipe)) : Write(now));
  rows_[id].done_at = std::max(rows_[id].done_at, usable_at);

  Slot& slot = slots_[message.warp];
  --slot.pending;
  if (operation.pipe == Pipe::memory) {
    const bool is_plain = MemoryOrder::is_plain(operation, message.late);
    slot.memory.complete(operation, message.late, message.copy_group);
    if (!is_plain) note_late_results(message.warp);
    stalls_.set_data_source(message.source);
  }
  const Pc pc = rows_[id].kernel->code.pc_of(operation);
  const auto reconsider = [&](StreamId waiter) {
    const Filing& filing = filings_[waiter];
    if (filing.producer == pc || is_order(filing.cause)) refile(waiter, now);
  };
  reconsider(streams_.of(message.warp));
  if (streams_.are_paired()) reconsider(streams_.of(message.warp, 1));
}

void WarpTable::set_carried(StreamId id, bool is_carried, Cycle now) {
  if (std::exchange(filings_[id].is_carried, is_carried) == is_carried) return;
  rows_[id].is_redirected = true;
  refile(id, now);
}

[[gnu::flatten]] bool WarpTable::retire(unsigned warp, Cycle now) {
  if (slots_[warp].pending != 0) return false;
  const StreamId id = streams_.of(warp);
  const Cycle done_at = std::max(rows_[id].done_at, rows_[streams_.sibling_of(id)].done_at);
  if (done_at > now) {
    set_timer(id, done_at, now);
    return false;
  }
  unfile(rows_[id], id);
  rows_[id].hold = Stall::no_warp;
  slots_[warp].warp = nullptr;
  return true;
}

[[gnu::flatten]] void WarpTable::file_as_waiting(Stream& row, StreamId id, Stall cause, Cycle until,
                                                 Cycle now) {
  row.is_expected = false;
  Filing& filing = filings_[id];
  filing.cause = cause;
  if (cause == Stall::no_warp) return;
  stalls_.enter(cause);
  if (row.held_until <= now) filing.stalled_at = row.pc;
  if (is_dependency(cause)) {
    filing.producer = scoreboard_.find_hazard(id, *row.operation).producer;
  }
  if (until < Write::kUnknown) set_timer(id, until, now);
}

inline void WarpTable::unfile(Stream& row, StreamId id) {
  stalls_.bill(row.kernel->code.account);
  Filing& filing = filings_[id];
  if (std::exchange(row.is_expected, false)) [[unlikely]] {
    if (ready_.is_dependent(id)) blame_dependency(id);
    ready_.withdraw(id);
    filing.stalled_at = row.pc;
  } else if (const Stall cause = std::exchange(filing.cause, Stall::no_warp);
             cause != Stall::no_warp) {
    stalls_.blame(cause, row.kernel->share.profile, filing.stalled_at,
                  std::exchange(filing.producer, kNoPc));
    stalls_.leave(cause);
    timers_.cancel(id);
  }
}

[[gnu::flatten, gnu::noinline]] void WarpTable::refile(StreamId id, Cycle now) {
  Stream& row = rows_[id];
  unfile(row, id);
  flush_and_file(row, id, now);
}

inline void WarpTable::flush_and_file(Stream& row, StreamId id, Cycle now) {
  if (row.is_redirected && row.held_until <= now) {
    row.is_redirected = false;
    accept(row, filings_[id].is_carried ? Supply{.end = kNoPc}
                                        : decode_->flush(id, row.kernel->code, row.pc, now));
  }
  file(row, id, now, stalls_.next_slot());
}

[[gnu::noinline]] void WarpTable::blame_dependency(StreamId id) {
  const Stream& row = rows_[id];
  stalls_.bill(row.kernel->code.account);
  stalls_.blame(Stall::execution_dependency, row.kernel->share.profile, row.pc,
                scoreboard_.find_hazard(id, *row.operation).producer);
}

void WarpTable::blame_all() {
  using enum Stall;
  for (StreamId id = 0; seniority_.has_seen_any() && id < rows_.size(); ++id) {
    const Stream& row = rows_[id];
    const Filing& filing = filings_[id];
    if (slots_[streams_.warp_of(id)].warp == nullptr) continue;
    stalls_.bill(row.kernel->code.account);
    Profile& profile = row.kernel->share.profile;
    if (filing.cause != no_warp)
      stalls_.blame(filing.cause, profile, filing.stalled_at, filing.producer);
    if (!row.is_expected || row.pc >= row.kernel->code.size) continue;
    for (const Stall cause : {busy(row.operation->pipe), register_banks, throttled, compaction})
      stalls_.blame(cause, profile, row.pc);
    if (ready_.is_dependent(id)) blame_dependency(id);
  }
}

void WarpTable::set_timer(StreamId id, Cycle cycle, Cycle now) {
  timers_.set(id, cycle);
  scheduler_.set_from_tick(now, cycle);
}

}  // namespace heddle
