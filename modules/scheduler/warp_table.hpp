// All that a scheduler knows of its warps, and whether each is ready.
//
// A stream is ready when no branch or barrier holds it, its next instruction is in its buffer, no
// register that this uses has a write pending, and the accesses that it must follow are done:
// wait_of() says so, and nothing else does. Whatever arrives in a cycle counts in that cycle.
//
// The table is never scanned. A stream is filed under what it waits for, either a cycle or a
// message, and only when that comes is it looked at again. The table wakes its scheduler for that.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "modules/base/call.hpp"
#include "modules/messages/blocks.hpp"
#include "modules/messages/control_flow.hpp"
#include "modules/messages/front_end.hpp"
#include "modules/messages/kernel.hpp"
#include "modules/scheduler/memory_order.hpp"
#include "modules/scheduler/ready_streams.hpp"
#include "modules/scheduler/scoreboard.hpp"
#include "modules/scheduler/stall_account.hpp"
#include "modules/scheduler/stream_timers.hpp"
#include "support/arena.hpp"

namespace heddle {

/// The first thing that keeps a stream from issuing. If nothing does, `until` has come.
struct Wait {
  Cycle until;
  Stall cause;
  bool is_last = false;  ///< The stream is ready then.

  bool is_timed() const { return until < Write::kUnknown; }
};

class WarpTable {
 public:
  /// All that an issue needs lies in one line of the host's cache.
  struct alignas(64) Stream {
    Warp* warp = nullptr;
    ResidentKernel* kernel = nullptr;
    const Operation* operation = nullptr;  ///< The one at `pc`, unless `is_redirected`.
    Cycle buffered_at = 0;                 ///< Of its Supply, as is `supply_end`.
    Cycle held_until = kNever;             ///< By the SIMT stack, for the cause `hold`.
    Cycle done_at = 0;                     ///< Of its operations whose times are known.
    Pc pc = kNoPc;
    Pc supply_end = 0;
    WarpPath owner{};
    Stall hold = Stall::no_warp;
    bool is_expected = false;       ///< It is ready, or only a few cycles of arithmetic away.
    bool is_redirected = false;     ///< Its buffer is to be flushed once it is no longer held.
    bool has_late_results = false;  ///< As its warp's MemoryOrder says.
  };
  static_assert(sizeof(Stream) == 64);

  struct Slot {
    Warp* warp = nullptr;  ///< Null while the slot is free.
    Residence block;
    uint32_t pending = 0;  ///< Operations that have yet to come back.
    MemoryOrder memory;
  };

  WarpTable(const Config& config, const Call<InstructionBuffers>& decode, const Alarm& scheduler,
            StallAccount& stalls);

  // What anyone may see.
  const Streams& streams() const { return streams_; }
  const Stream& stream(StreamId id) const { return rows_[id]; }
  const Slot& slot(unsigned warp) const { return slots_[warp]; }
  /// By stream: how many warps reached this scheduler before its own did.
  std::span<const uint64_t> arrival_order() const { return arrival_order_; }
  Census census() const { return ready_.census(); }
  Wait wait_of(StreamId id, Cycle now) const;

  // What arrives.
  void start(const WarpStart& message, Cycle now);
  void supply(const Decoded& message, Cycle now);
  void follow(std::span<const Course> courses, Cycle now);
  void complete(const InFlight& message, Cycle usable_at, Cycle now);
  /// Looks again at the streams whose cycle has come. Calls drained(warp) for an exited one.
  template <class Drained>
  void expire_timers(Cycle now, const Drained& drained);
  bool has_exited(unsigned warp) const { return filings_[streams_.of(warp)].cause == Stall::drain; }
  /// Frees the slot of an exited warp if all its operations are done, and returns whether they are.
  bool retire(unsigned warp, Cycle now);
  /// While no warp is left: the scoreboard need no longer fit the kernels that have run.
  void shrink() { scoreboard_.clear(); }

  /// The ready streams whose pipe has room. Call it in every tick, after all that arrives.
  const SlotSet& candidates(Cycle now, const Operands& pipes);

  // The steps of an issue, in order.
  /// Takes the stream's operation out of its buffer.
  void pop(StreamId id, Cycle now);
  /// Its result is usable from a known cycle, or it will come back.
  void reserve(StreamId id, const Operation& operation, Pc pc, Cycle usable_at);
  void reserve_until_back(StreamId id, const Operation& operation, Pc pc, Write pending);
  /// An access also takes its place in the warp's MemoryOrder, and learns its group of copies.
  void order(InFlight& access) {
    access.copy_group = slots_[access.warp].memory.issue(*access.operation, access.late);
    note_late_results(access.warp);
  }
  /// The stream is no longer ready, nor are others for its pipe if that is now full.
  void take(StreamId id, Pipe pipe, bool fills_pipe, Cycle now) {
    scheduler_.set_soon_if(ready_.take(id, pipe, fills_pipe), now + 1);
  }
  /// It goes straight on, or stays at `pc` until it has a course to follow().
  void go_on(StreamId id, Cycle now) { file(id, now); }
  void stop_at(StreamId id, Pc pc);

 private:
  /// What a stream that is not expected is filed under.
  struct Filing {
    Stall cause = Stall::no_warp;
    /// Where it waits: its `pc`, or the branch, barrier or exit that it issued last.
    Pc stalled_at = 0;
    Pc producer = kNoPc;  ///< For a dependency.
  };

  const MemoryOrder& memory_of(const Stream& row) const { return slots_[row.owner.warp].memory; }
  void note_late_results(unsigned warp) {
    const StreamId first = streams_.of(warp);
    rows_[first].has_late_results = rows_[streams_.sibling_of(first)].has_late_results =
        slots_[warp].memory.has_late_results();
  }
  static void accept(Stream& row, const Supply& supply) {
    row.operation = supply.first;
    row.buffered_at = supply.buffered_at;
    row.supply_end = supply.end;
  }

  void file(StreamId id, Cycle now);
  void file_as_waiting(StreamId id, Wait wait, Cycle now);
  /// Takes it out of the files, and lays on it the slots that its cause has gathered.
  void unfile(StreamId id);
  void refile(StreamId id, Cycle now);
  void flush_and_file(StreamId id, Cycle now);
  void blame_dependency(StreamId id);
  void set_timer(StreamId id, Cycle cycle, Cycle now);

  const Streams streams_;
  const Call<InstructionBuffers>& decode_;
  const Alarm& scheduler_;
  StallAccount& stalls_;
  ArenaVector<Stream> rows_;
  ArenaVector<Filing> filings_;
  ArenaVector<Slot> slots_;
  Scoreboard scoreboard_;
  ReadyStreams ready_;
  StreamTimers timers_;
  ArenaVector<uint64_t> arrival_order_;
  uint64_t warps_started_ = 0;
};

inline Wait WarpTable::wait_of(StreamId id, Cycle now) const {
  const Stream& row = rows_[id];
  const Cycle slot = stalls_.next_slot();
  if (row.held_until > now) return {row.held_until, row.hold};
  if (row.buffered_at > slot) return {row.buffered_at, Stall::instruction_fetch};

  const Operation& operation = *row.operation;
  const Write write = scoreboard_.find_hazard(id, operation).write;
  if (MemoryOrder::orders(operation) ||
      (row.has_late_results && memory_of(row).awaits_l2(operation))) [[unlikely]] {
    if (write.usable_at() > slot) return {write.usable_at(), write.cause()};
    if (memory_of(row).holds_back(operation)) return {kNever, Stall::fence};
  }
  return {write.usable_at(), write.cause(), true};
}

/// The usual case takes no branch on whether the stream has to wait, which the host cannot predict.
[[gnu::always_inline]] inline void WarpTable::file(StreamId id, Cycle now) {
  const Wait wait = wait_of(id, now);
  const Cycle slot = stalls_.next_slot();
  const bool is_near = wait.cause == Stall::execution_dependency
                           ? wait.until < now + ReadyStreams::kHorizon
                           : wait.until <= slot;
  if (!wait.is_last || !is_near) return file_as_waiting(id, wait, now);

  Stream& row = rows_[id];
  const Cycle cycle = std::max(wait.until, slot);
  row.is_expected = true;
  ready_.expect(id, row.operation->pipe, cycle, wait.until > slot);
  scheduler_.set_soon_if(cycle > now, cycle);
}

template <class Drained>
void WarpTable::expire_timers(Cycle now, const Drained& drained) {
  if (!timers_.may_be_due(now)) return;
  timers_.for_each_due(now, [&](StreamId id) {
    if (filings_[id].cause == Stall::drain) return drained(streams_.warp_of(id));
    refile(id, now);
  });
}

inline const SlotSet& WarpTable::candidates(Cycle now, const Operands& pipes) {
  return ready_.advance(now, pipes, [&](StreamId first, uint64_t freed) {
    if (stalls_.open(Stall::execution_dependency) != 0 && freed != 0) {
      blame_dependency(first + std::countr_zero(freed));
    }
  });
}

inline void WarpTable::pop(StreamId id, Cycle now) {
  Stream& row = rows_[id];
  ++row.operation;
  if (++row.pc == row.supply_end) accept(row, decode_->advance(id, row.pc, now));
}

inline void WarpTable::reserve(StreamId id, const Operation& operation, Pc pc, Cycle usable_at) {
  scoreboard_.reserve(id, operation, pc, Write(usable_at));
  rows_[id].done_at = std::max(rows_[id].done_at, usable_at);
}

inline void WarpTable::reserve_until_back(StreamId id, const Operation& operation, Pc pc,
                                          Write pending) {
  scoreboard_.reserve(id, operation, pc, pending);
  ++slots_[rows_[id].owner.warp].pending;
}

}  // namespace heddle
