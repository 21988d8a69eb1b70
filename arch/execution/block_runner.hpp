// Runs blocks without timing. Warps take turns in teams of neighbours, for a while or until they
// wait. Those of a team that stand at the same operation run it as a gang, one right after the
// other, which is several times as fast as each alone. The hindmost go first, and so catch up.
#pragma once

#include <vector>

#include "arch/execution/executor.hpp"
#include "arch/execution/rendezvous.hpp"
#include "arch/execution/warp_stack.hpp"

namespace heddle {

struct UntimedBlock {
  explicit UntimedBlock(GridShare& share) : running(share), stacks(running.block.warps.size()) {}

  void start(uint64_t number);
  bool has_finished() const { return running.rendezvous.all_exited(); }

  /// The most operations that one of its warps has run.
  Cycle longest_path() const;

  RunningBlock running;
  std::vector<WarpStack> stacks;
};

class BlockRunner final : private ReleaseListener {
 public:
  /// Operations without a block finishing, after which blocks may be waiting for each other.
  static constexpr Cycle kPatience = 1 << 18;

  BlockRunner(GridShare& share, Cycle time_base) : share_(share), executor_(share, time_base) {}

  /// Gives each warp a turn, from the time `now`. Returns how many operations ran.
  Cycle run_round(UntimedBlock& block, Cycle now);

 private:
  void run_turn(std::span<Warp> team, Rendezvous& rendezvous);
  /// Up to an operation after which they may part.
  void run_together(std::span<Warp* const> gang, Rendezvous& rendezvous);
  void release(std::span<const Waiter> waiters, const Footprint* footprint) override;

  GridShare& share_;
  Executor executor_;
  Footprint footprint_;
  Cycle now_ = 0;
};

}  // namespace heddle
