// The blocks that are resident on one SM.
//
// A block that arrives takes the lowest free slot, and its warps reach their schedulers in the next
// cycle. It keeps all its threads, registers and shared memory until its last warp is done. The
// first block of a launch makes its kernel resident.
#pragma once

#include <heddle/arena.hpp>
#include <heddle/requester.hpp>
#include <memory>
#include <vector>

#include "modules/base/port.hpp"
#include "modules/messages/blocks.hpp"

namespace heddle {

class GridShare;
class MemoryPort;

class BlockSlots final : public Unit {
 public:
  BlockSlots(const sc_core::sc_module_name& module_name, const Site& site, unsigned sm_number,
             MemoryPort* port);
  ~BlockSlots() override;

  void tick(Cycle now) override;
  void begin_launch(Cycle now) override { counted_ = now; }
  void end_launch(Cycle now) override { count_up_to(now); }
  /// After all units have ended the launch: adds the SM's profile to the grid's, and drops the
  /// kernel.
  void unload();

  /// Null if no block has come in this launch.
  GridShare* share() const;
  /// Resident warps, summed over the launch's cycles before `now`.
  uint64_t warp_cycles(Cycle now) const {
    return warp_cycles_.value() + (now - counted_) * resident_warps_;
  }
  void list_resident(std::vector<const RunningBlock*>& blocks) const;

  Input<BlockAssignment> assignments{"assignments"};
  Output<BlockDone> completions{"completions"};
  Outputs<KernelArrival> kernels{"kernels"};  ///< A link for each cache that must know.
  /// A link for each scheduler.
  Outputs<WarpStart> starts{"starts"};
  Inputs<WarpDone> finishes{"finishes"};

 private:
  struct Slot {
    std::unique_ptr<RunningBlock> running;
    unsigned warps_left = 0;
  };

  void load(const ActiveKernel& kernel, Cycle now);
  void start_block(uint64_t number, Cycle now);
  Requester identify(unsigned sm_slot, const Operation* at) const;
  void finish_warp(const WarpDone& done, Cycle now);
  void count_up_to(Cycle now);

  const unsigned sm_number_;
  const unsigned warp_capacity_;
  MemoryPort* const port_;
  PolicyHost& policies_;
  std::unique_ptr<ResidentKernel> kernel_;
  ArenaVector<Slot> slots_;
  unsigned resident_warps_ = 0;
  Cycle counted_ = 0;

  Counter warp_cycles_{counters(), "sm.warp_cycles", "warp-cycles",
                       "Resident warps, summed over cycles and SMs"};
  Counter slot_cycles_{counters(), "sm.warp_slot_cycles", "warp-cycles",
                       "Warp slots, summed over the cycles in which their SM had a warp"};
};

}  // namespace heddle
