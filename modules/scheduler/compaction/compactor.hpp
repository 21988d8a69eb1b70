// Packs the lanes of a scheduler's warps, as compaction.policy says: it sorts the warps into gangs,
// and says which of the ready ones may issue, and who rides along.
//
// Arithmetic and branches are packed. Accesses, shuffles, barriers and other collectives issue warp
// by warp, as the program wrote them: that keeps accesses coalesced (Narasiman et al., MICRO 2011),
// and lanes beside their neighbours. A leg starts in the cycle after the last one has ended.
#pragma once

#include <functional>
#include <heddle/slot_set.hpp>
#include <memory>
#include <utility>

#include "modules/scheduler/compaction/gang.hpp"
#include "support/config.hpp"
#include "support/counter.hpp"

namespace heddle {

class Compactor {
 public:
  /// Hears whether a warp now rides with another.
  using CarryListener = std::function<void(unsigned warp, bool is_carried)>;

  /// Null under compaction.policy=none.
  static std::unique_ptr<Compactor> create(const Config& config, CounterSet& counters);
  Compactor(const Config& config, CounterSet& counters);

  /// A block's warps come in order, and in one cycle.
  void add(unsigned warp, const Warp& state, Cycle now);
  void release(unsigned warp, Cycle now);
  /// The slot of its gang's first warp, and their number.
  std::pair<unsigned, unsigned> gang_of(unsigned warp) const {
    return {first_of_[warp], gangs_[first_of_[warp]].size()};
  }

  /// Starts the legs that can start. Returns when to try again, or kNever.
  Cycle start_legs(Cycle now, const CarryListener& listener);
  /// Those of the `candidates` that may take a slot.
  const SlotSet& admit(const SlotSet& candidates);
  /// Whether it admitted none of some, when last asked.
  bool is_holding() const { return is_holding_; }

  /// The warps that issue in the same slot as this one. Call it once for each slot.
  std::vector<unsigned> take_slot(unsigned warp);
  /// Around the operation of each of them.
  void before_issue(unsigned warp, const Operation& operation, bool is_poll);
  void after_issue(unsigned warp, const Operation& operation, Cycle now);

 private:
  bool is_packed(unsigned warp) const;
  bool may_take_slot(unsigned warp, const SlotSet& candidates) const;

  const Gang::Rules rules_;
  const unsigned gang_size_;
  const unsigned schedulers_;
  const unsigned width_;
  std::vector<const Warp*> states_;  ///< These two are by warp.
  std::vector<unsigned> first_of_;
  std::vector<Gang> gangs_;  ///< By the slot of their first warp.
  SlotSet between_legs_;     ///< Likewise.
  SlotSet admitted_;
  bool is_holding_ = false;

  Counter saved_;
  Counter waited_;
  Counter active_lanes_;
  Counter issued_lanes_;
};

}  // namespace heddle
