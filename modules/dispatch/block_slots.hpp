// The blocks that are resident on one SM.
//
// A block that arrives takes the lowest free slot, and its warps reach their schedulers in the next
// cycle. It keeps all its threads, registers and shared memory until its last warp is done.
#pragma once

#include <memory>
#include <vector>

#include "modules/base/port.hpp"
#include "modules/messages/blocks.hpp"

namespace heddle {

class BlockSlots final : public Unit {
 public:
  BlockSlots(const sc_core::sc_module_name& module_name, const Site& site, unsigned sm_number);
  ~BlockSlots() override;

  void tick(Cycle now) override;
  void list_state(WorkingSet& set) const override;
  void begin_launch(const ActiveKernel& kernel, Cycle now) override;
  void end_launch(Cycle now) override;

  /// Resident warps, summed over the launch's cycles before `now`.
  /// Whether no block has come in this launch.
  bool is_unused() const { return resident_warps_ == 0 && warp_cycles_.value() == 0; }
  uint64_t warp_cycles(Cycle now) const {
    return warp_cycles_.value() + (now - counted_) * resident_warps_;
  }
  void list_resident(std::vector<const RunningBlock*>& blocks) const;

  Input<BlockAssignment> assignments{"assignments"};
  Output<BlockDone> completions{"completions"};
  /// A link for each scheduler.
  Outputs<WarpStart> starts{"starts"};
  Inputs<WarpDone> finishes{"finishes"};

 private:
  struct Slot {
    std::unique_ptr<RunningBlock> running;
    unsigned warps_left = 0;
  };

  void start_block(uint64_t number, Cycle now);
  void finish_warp(Residence block, Cycle now);
  void count_up_to(Cycle now);

  const unsigned sm_number_;
  const unsigned warp_capacity_;
  Grid* grid_ = nullptr;
  std::vector<Slot> slots_;
  unsigned resident_warps_ = 0;
  Cycle counted_ = 0;

  Counter warp_cycles_{counters(), "sm.warp_cycles", "warp-cycles",
                       "Resident warps, summed over cycles and SMs"};
  Counter slot_cycles_{counters(), "sm.warp_slot_cycles", "warp-cycles",
                       "Warp slots, summed over the cycles in which their SM had a warp"};
};

}  // namespace heddle
