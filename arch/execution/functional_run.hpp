// Runs a launch for its results alone.
//
// One block or cluster at a time is kindest to the host's caches. But blocks may wait for each
// other, so when none has finished for a while more are started, up to as many as the machine would
// hold. Other host threads may run the next blocks ahead of their turn, which changes nothing.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "arch/execution/block_runner.hpp"
#include "arch/execution/kernel_run.hpp"
#include "arch/execution/speculation.hpp"
#include "arch/state/touches.hpp"

namespace heddle {

class FunctionalRun final : public KernelRun {
 public:
  enum class State : uint8_t { running, finished, deadlocked };

  /// The survey may be null.
  FunctionalRun(Grid& grid, uint64_t max_resident_blocks, Cycle time_base,
                Survey* survey = nullptr);

  /// Runs until elapsed() reaches `time`, or the state changes. Throws the kernel's Fault.
  ///
  /// Blocks that run ahead take effect at once. They may pass `time` only as far as the caller
  /// promises to go on `undisturbed`, with nothing else reading or writing memory in between.
  State advance_to(Cycle time, Cycle undisturbed = 0);

  Cycle elapsed() const override { return operations_; }
  uint64_t blocks_done() const override { return started_ - resident_.size(); }
  bool is_saturated() const override;
  std::vector<const RunningBlock*> resident_blocks() const override;
  std::vector<GridShare*> shares() override { return {&share_}; }

 private:
  /// No block that runs ahead reaches `horizon`.
  void find_work(Cycle horizon);
  /// Whether the next block waits for those of the leg before, whose work is counted apart.
  bool is_ending_leg() const;
  void admit_blocks();
  /// Before the next block starts. Returns the block before which it must be called again.
  uint64_t pass_milestone();
  /// Returns false if no warp can ever run again.
  bool run_round();
  void count_round_run_ahead();

  Grid& grid_;
  GridShare share_{grid_};
  BlockRunner runner_;
  Survey* const survey_;
  std::optional<JournalPort> port_;
  Touches touches_;
  Speculation speculation_{share_, survey_};
  const uint64_t max_resident_;
  uint64_t wanted_resident_ = 1;
  uint64_t started_ = 0;
  Cycle operations_ = 0;
  Cycle last_change_ = 0;  ///< When a block last started or finished.
  Cycle last_end_ = 0;
  size_t turn_ = 0;
  size_t idle_turns_ = 0;  ///< In a row.
  std::vector<std::unique_ptr<UntimedBlock>> resident_;
  std::vector<std::unique_ptr<UntimedBlock>> spare_;
  /// Rounds that have taken effect, but are counted one by one as if they ran now.
  std::deque<Speculation::Round> run_ahead_;
};

}  // namespace heddle
