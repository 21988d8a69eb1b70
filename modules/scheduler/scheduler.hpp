// A warp scheduler: it issues one operation a cycle, and that is when the operation's values are
// computed.
//
// A stream is ready when its next instruction is in its buffer, no register that it uses has a
// write pending, and no branch, barrier or fence holds it. Among the ready streams whose pipe has
// room, the policy picks one. Whatever arrives in a cycle counts in that cycle. Nothing is scanned:
// a stream waits either for a cycle that a unit has named or for a message, and only then is it
// looked at again.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <memory>

#include "arch/execution/executor.hpp"
#include "arch/execution/warp_stack.hpp"
#include "modules/base/call.hpp"
#include "modules/messages/back_end.hpp"
#include "modules/messages/blocks.hpp"
#include "modules/messages/front_end.hpp"
#include "modules/messages/kernel.hpp"
#include "modules/scheduler/active_warps.hpp"
#include "modules/scheduler/memory_order.hpp"
#include "modules/scheduler/policy.hpp"
#include "modules/scheduler/ready_streams.hpp"
#include "modules/scheduler/scoreboard.hpp"
#include "modules/scheduler/spin_detector.hpp"
#include "modules/scheduler/stall_account.hpp"
#include "modules/scheduler/stream_timers.hpp"
#include "support/arena.hpp"

namespace heddle {

class Scheduler final : public Unit {
 public:
  Scheduler(const sc_core::sc_module_name& module_name, const Site& site, unsigned number);

  void tick(Cycle now) override;
  void begin_launch(Cycle now) override;
  void end_launch(Cycle now) override;

  /// With all slots before `now` in it.
  const StallAccount& account(Cycle now);

  /// A result is due in the cycle of its write-back, and the scheduler hears in the next.
  static constexpr LinkTiming kResultLink{.latency = 1};

  Inputs<WarpStart> starts{"starts"};
  Output<WarpDone> finishes{"finishes"};
  Call<InstructionSupply> fetch{"fetch"};
  Inputs<Fetched> fetched{"fetched"};
  Call<BranchResolution> simt_stack{"simt_stack"};
  Call<Operands> register_file{"register_file"};
  Inputs<InFlight> results{"results"};  ///< From the units that the SM's schedulers share.
  Output<Arrival> arrivals{"arrivals"};
  Inputs<Release> releases{"releases"};

 private:
  /// The cause of a stream that is among the ReadyStreams, which keep their own count.
  static constexpr Stall kScheduled = Stall::execution_busy;

  struct alignas(64) Stream {
    Warp* warp = nullptr;
    LaneMask lanes;         ///< Of its path; none if it has no path.
    Cycle buffered_at = 0;  ///< These two are its Supply.
    Pc supply_end = 0;
    Pc pc = kNoPc;
    Cycle done_at = 0;     ///< Of its operations whose times are known.
    Cycle held_until = 0;  ///< By the SIMT stack.
    /// Where it waits: `pc`, or the branch, barrier or exit that it issued last.
    Pc stalled_at = 0;
    Pc producer = kNoPc;
    Stall cause = Stall::no_warp;
    bool is_asleep = false;
    bool has_late_results = false;  ///< As its warp's MemoryOrder says.
    bool must_flush = false;        ///< Once it is no longer held.

    void take(const Supply& supply) {
      buffered_at = supply.buffered_at;
      supply_end = supply.end;
    }
  };

  struct WarpSlot {
    Warp* state = nullptr;
    uint32_t pending = 0;      ///< Operations whose times are not yet known.
    uint8_t running_path = 0;  ///< Which of its streams Warp::path belongs to.
    Stall waits_for = Stall::barrier;
    MemoryOrder memory;
    Residence block;
    WarpStack stack;
  };

  /// What tells whether a warp spins or starves.
  struct Progress {
    SpinDetector spin;
    Cycle polling_since = 0;       ///< When its present round of polls began.
    Cycle seen_ready_at = kNever;  ///< When it was first seen ready after so many `operations`.
    uint64_t operations = 0;
  };

  unsigned warp_of(unsigned stream) const { return stream >> path_bits_; }
  unsigned stream_of(unsigned warp, unsigned path) const { return warp << path_bits_ | path; }

  static bool is_poll(const Operation& operation) {
    return operation.destination_count != 0 &&
           (operation.access == AccessKind::atomic ||
            (operation.access == AccessKind::load && operation.cache != CacheOperator::normal));
  }
  void note_late_results(unsigned warp) {
    for (unsigned path = 0; path <= path_bits_; ++path) {
      streams_[stream_of(warp, path)].has_late_results = warps_[warp].memory.has_late_results();
    }
  }
  void lose_slots_until(Cycle end);
  void load(ResidentKernel& kernel);

  // What arrives: arrivals.cpp.
  void receive_results(Cycle now);
  void receive_rare(Cycle now);
  void start(const WarpStart& message, Cycle now);
  void complete(const InFlight& message, Cycle now);
  void reconsider(unsigned stream, const Operation& completed, Cycle now);
  void release(const Release& message, Cycle now);
  void expire_timers(Cycle now);
  void retire_if_done(unsigned warp, Cycle now);

  // Who is ready: waits.cpp.
  void classify(unsigned stream, Cycle now);
  Stall cause_without_path(unsigned stream) const;
  /// For a stream that has a path, that no branch holds, and that has left its cause.
  void examine_next(unsigned stream, Cycle now);
  void expect(unsigned stream, Pipe pipe, Cycle usable_at, Cycle now);
  void enter_wait(Stream& state, Stall cause, Pc producer = kNoPc);
  void leave_wait(unsigned stream);
  void set_timer(unsigned stream, Cycle cycle, Cycle now);

  // Issue.
  void blame_dependency(unsigned stream);
  const SlotSet& uncapped(const SlotSet& candidates);
  void issue(unsigned stream, Cycle now);
  void issue_arithmetic(unsigned stream, const Operation& operation, Pc pc, Cycle now);
  void issue_other(unsigned stream, const Operation& operation, Pc pc, Cycle now);
  void take_slot(unsigned stream, Stall busy_cause, Pc pc, Cycle now);
  void end_issue(unsigned stream, const Operation& operation, const Step& step, Cycle now);
  void switch_to_path(unsigned stream);
  void run_on_own_unit(unsigned stream, const Operation& operation, Pc pc, Cycle now);
  void send_to_shared_unit(unsigned stream, Footprint* footprint, Pc pc, Cycle now);
  Footprint* next_footprint(Pipe pipe);
  /// For a stream that has just issued, and goes straight on to `operation`.
  void go_on(unsigned stream, const Operation& operation, Cycle now);

  // Warps that spin: spins.cpp.
  void note_poll(unsigned warp, const Operation& operation, unsigned lane, Address address,
                 Cycle now);
  /// Whether another warp has been ready, and issued nothing, throughout the spinner's round.
  bool finds_starved_warp(unsigned spinner, Cycle now);
  /// Those that give way count only if no other is ready, and then in turn.
  const SlotSet& without_spinners(const SlotSet& candidates);

  // Branches and changes of path: paths.cpp.
  void follow_control(unsigned stream, const Operation& operation, Step step, Cycle now);
  void follow_paths(unsigned warp, const ControlEvent* branch, Cycle now);
  void follow_path(unsigned stream, const Path& path, const ControlEvent& event, bool is_held,
                   Cycle now);

  const uint8_t number_;
  const uint8_t path_bits_;  ///< 1 if a warp has two streams.
  bool is_throttled_ = false;
  bool is_restricted_ = false;  ///< By the cap, or by warps that give way.
  uint16_t own_pipes_ = 0;      ///< A bit for each pipe whose unit is its own.
  Cycle next_slot_ = 0;         ///< The first cycle that is neither issued nor lost.
  Executor* executor_ = nullptr;
  const Operation* operations_ = nullptr;
  ArenaVector<Stream> streams_;
  ArenaVector<WarpSlot> warps_;
  Scoreboard scoreboard_;
  ReadyStreams ready_;
  StreamTimers timers_;
  const std::unique_ptr<WarpScheduler> policy_;
  ArenaVector<uint64_t> arrival_order_;  ///< By stream.
  ActiveWarps active_;
  StallAccount stalls_{counters()};
  uint64_t warps_started_ = 0;

  /// For the shuffle pipe and the memory pipe, a ring with a footprint for each operation that can
  /// be between issue and the unit.
  struct FootprintRing {
    Footprint* next = nullptr;
    ArenaVector<Footprint> footprints;

    void advance() { next = next == &footprints.back() ? footprints.data() : next + 1; }
  };
  std::array<FootprintRing, 2> footprints_;

  ArenaVector<Progress> progress_;    ///< By warp.
  ArenaVector<unsigned> giving_way_;  ///< Spinning warps that starved another, the latest last.
  SlotSet preferred_;
};

/// The stream can issue from `usable_at` on, which is within the horizon of the ReadyStreams.
inline void Scheduler::expect(unsigned stream, Pipe pipe, Cycle usable_at, Cycle now) {
  const Cycle cycle = std::max(usable_at, next_slot_);
  ready_.expect(stream, pipe, cycle, usable_at > next_slot_);
  wake_soon_if(cycle > now, cycle);
}

}  // namespace heddle
