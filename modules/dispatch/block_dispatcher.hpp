// Hands the grid's blocks to the SMs, in the order of their numbers.
//
// The first wave goes round the SMs. After that a block goes to whichever SM has had room longest.
// It sends dispatch.blocks_per_cycle blocks a cycle, and messages take dispatch.latency cycles each
// way. After the last block it flushes the SMs' stores, if the memory system holds any back. The
// launch ends dispatch.latency after it has heard the last answer.
#pragma once

#include "modules/base/port.hpp"
#include "modules/messages/blocks.hpp"
#include "support/arena.hpp"

namespace heddle {

class BlockDispatcher final : public Unit {
 public:
  BlockDispatcher(const sc_core::sc_module_name& module_name, const Site& site);

  void tick(Cycle now) override;
  /// Between ticks. The blocks carry `kernel` along.
  void dispatch(const ActiveKernel* kernel, uint64_t blocks, unsigned blocks_per_sm, Cycle now);

  uint64_t blocks_done() const { return done_; }
  /// How both ports are to be connected. An SM is sent only blocks that it has room for.
  LinkTiming link_timing() const { return {latency_}; }

  /// A link for each SM, in the same order on both ports.
  Outputs<BlockAssignment> assignments{"assignments"};
  ManyInputs<BlockDone> completions{"completions"};
  /// A link for each unit that must be flushed, which may be none.
  Outputs<Flush> flushes{"flushes"};
  ManyInputs<Flush> flushed{"flushed"};

 private:
  void flush(Cycle now);

  const Cycle latency_;
  const unsigned blocks_per_cycle_;
  const ActiveKernel* kernel_ = nullptr;
  uint64_t total_ = 0;
  uint64_t sent_ = 0;
  uint64_t done_ = 0;
  unsigned unflushed_ = 0;
  ArenaDeque<unsigned> vacancies_;  ///< An SM's number, once for each block that it has room for.

  Counter blocks_{counters(), "dispatch.blocks", "blocks", "Sent to SMs"};
};

}  // namespace heddle
