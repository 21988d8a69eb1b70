// Runs a launch for its results alone.
//
// One block at a time is kindest to the host's caches. But blocks may wait for each other, so when
// none has finished for a while more are started, up to as many as the machine would hold.
#pragma once

#include <memory>
#include <vector>

#include "arch/execution/executor.hpp"
#include "arch/execution/kernel_run.hpp"
#include "arch/execution/rendezvous.hpp"

namespace heddle {

class FunctionalRun final : public KernelRun, private ReleaseListener {
 public:
  FunctionalRun(Grid& grid, uint64_t max_resident_blocks, Cycle time_base);

  State advance_to(Cycle time) override;
  Cycle elapsed() const override { return operations_; }
  uint64_t blocks_done() const override { return started_ - resident_.size(); }
  std::vector<const RunningBlock*> resident_blocks() const override;

 private:
  void release(std::span<const Waiter> waiters, const Footprint* footprint) override;

  void admit_blocks();
  /// Gives each warp a turn. Returns whether any could run.
  bool take_turns(RunningBlock& running);

  Grid& grid_;
  Executor executor_;
  const uint64_t max_resident_;
  uint64_t wanted_resident_ = 1;
  uint64_t started_ = 0;
  Cycle operations_ = 0;
  Cycle last_change_ = 0;  ///< When a block last started or finished.
  size_t turn_ = 0;
  std::vector<std::unique_ptr<RunningBlock>> resident_;
  std::vector<std::unique_ptr<RunningBlock>> spare_;
};

}  // namespace heddle
