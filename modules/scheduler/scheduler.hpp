// A warp scheduler: it issues one operation a cycle, and that is when the operation's values are
// computed.
//
// A stream is ready when its next instruction is in its buffer, no register that it uses has a
// write pending, and no branch, barrier or fence holds it. Among the ready streams whose pipe has
// room, the policy picks one. Whatever arrives in a cycle counts in that cycle. Nothing is scanned:
// each event reclassifies only the stream that it concerns.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "arch/execution/executor.hpp"
#include "modules/base/port.hpp"
#include "modules/messages/blocks.hpp"
#include "modules/messages/front_end.hpp"
#include "modules/scheduler/active_warps.hpp"
#include "modules/scheduler/memory_order.hpp"
#include "modules/scheduler/policy.hpp"
#include "modules/scheduler/scoreboard.hpp"
#include "modules/scheduler/stall_account.hpp"

namespace heddle {

class Scheduler final : public Unit {
 public:
  Scheduler(const sc_core::sc_module_name& module_name, const Site& site, unsigned number);

  void tick(Cycle now) override;
  void begin_launch(const ActiveKernel& kernel, Cycle now) override;
  void end_launch(Cycle now) override { stalls_.end(now); }
  void list_state(WorkingSet& set) const override;

  const StallAccount& account() const { return stalls_; }

  Input<WarpStart> starts{"starts"};
  Output<WarpDone> finishes{"finishes"};
  Input<Bundle> decoded{"decoded"};
  Output<FetchRequest> fetch_requests{"fetch_requests"};
  Output<InFlight> issued{"issued"};
  /// Whether each pipe but Pipe::control has a free operand collector, in the order of Pipe.
  ReadyWires<InFlight> collectors{"collectors"};
  Input<InFlight> completed{"completed"};
  Input<InFlight> guards{"guards"};
  Input<BankBacklog> bank_backlog{"bank_backlog"};
  Output<ControlEvent> control_events{"control_events"};
  Input<Resolved> resolved{"resolved"};
  Output<Arrival> arrivals{"arrivals"};
  Inputs<Release> releases{"releases"};

 private:
  struct Stream {
    LaneMask lanes;  ///< Of its path; none if it has no path.
    Pc pc = 0;       ///< Of the first instruction in its buffer.
    /// Where it stalls: `pc`, or the branch, barrier or exit that it issued last.
    Pc stalled_at = 0;
    Pc producer = kNoPc;
    uint16_t buffered = 0;
    uint16_t freed = 0;  ///< Room in the buffer of which fetch has not been told.
    Epoch epoch = 0;
    uint16_t unresolved = 0;  ///< Control events that are in the SIMT stack.
    bool is_asleep = false;
    Stall cause = Stall::no_warp;
    Pipe pipe = Pipe::control;  ///< While it is ready, that of its next operation.
  };

  struct WarpSlot {
    Warp* state = nullptr;
    uint32_t in_flight = 0;
    uint8_t running_path = 0;  ///< Which of its streams Warp::path belongs to.
    Stall waits_for = Stall::barrier;
    MemoryOrder memory;
    Residence block;
  };

  unsigned warp_of(unsigned stream) const { return stream >> path_bits_; }
  unsigned stream_of(unsigned warp, unsigned path) const { return warp << path_bits_ | path; }

  // What arrives.
  void receive(Cycle now);
  void receive_rare(Cycle now);
  void start(const WarpStart& message, Cycle now);
  void complete(const InFlight& message, Cycle now);
  void reconsider(unsigned stream, Pc completed_pc);
  void release(const Release& message, Cycle now);
  void retire_if_done(unsigned warp, Cycle now);

  // Who is ready.
  void classify(unsigned stream);
  void classify_warp(unsigned warp);
  void leave_ready(unsigned stream);
  void leave_wait(const Stream& state);
  void enter_wait(Stream& state, Stall cause, Pc producer = kNoPc);
  Stall cause_without_path(unsigned stream) const;
  /// For a stream that has a path, that no branch holds, and that has left its cause.
  void examine_next(unsigned stream);
  void gather_candidates(Cycle now);
  bool apply_cap();
  void turn_away(Cycle now);

  // Issue.
  void issue(unsigned stream, Cycle now);
  void take_from_buffer(unsigned stream, Cycle now);
  void send_down_pipe(unsigned stream, InFlight message, Pc pc, Cycle now);
  Footprint* next_footprint(Pipe pipe);

  // Branches and changes of path: paths.cpp.
  void follow_control(unsigned stream, const Operation& operation, const Step& step, Cycle now);
  void follow_paths(unsigned warp, const ControlEvent* branch, Cycle now);
  void follow_path(unsigned stream, const Path& path, ControlEvent event, bool is_held, Cycle now);

  const uint8_t number_;
  const uint8_t path_bits_;  ///< 1 if a warp has two streams.
  const uint16_t bundle_size_;
  uint32_t ready_pipes_ = 0;  ///< A bit for each set in ready_ that is not empty.
  Executor* executor_ = nullptr;
  const Operation* operations_ = nullptr;
  Cycle banks_backlogged_until_ = 0;
  std::vector<Stream> streams_;
  std::vector<WarpSlot> warps_;
  Scoreboard scoreboard_;
  const std::unique_ptr<WarpScheduler> policy_;
  std::vector<uint64_t> arrival_order_;  ///< By stream.
  StallAccount stalls_{counters()};
  SlotSet candidates_;
  std::array<SlotSet, kPipeCount> ready_;
  ActiveWarps active_;
  uint64_t warps_started_ = 0;

  /// For the shuffle pipe and the memory pipe, a ring with a footprint for each operation that can
  /// be between issue and the unit.
  struct FootprintRing {
    std::vector<Footprint> footprints;
    unsigned next = 0;
  };
  std::array<FootprintRing, 2> footprints_;
};

}  // namespace heddle
