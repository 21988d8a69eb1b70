// Chooses which ready warp issues.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "modules/base/slot_set.hpp"
#include "support/arena.hpp"
#include "support/config.hpp"

namespace heddle {

/// What a policy may know. A slot is a warp, or under `dual_path` one of a warp's two paths.
struct SchedulerView {
  const SlotSet& ready;  ///< Never empty. Each has its operands, and room in its unit.
  /// By slot: how many warps reached this scheduler before its own did.
  std::span<const uint64_t> arrival_order;

  unsigned oldest() const { return lowest(0); }
  unsigned youngest() const { return lowest(~uint64_t{0}); }

 private:
  /// The ready slot for which arrival_order ^ `flip` is lowest, and of two such the first.
  unsigned lowest(uint64_t flip) const {
    constexpr unsigned kSlotBits = 16;
    uint64_t best = UINT64_MAX;
    ready.for_each([&](unsigned slot) {
      best = std::min(best, (arrival_order[slot] ^ flip) << kSlotBits | slot);
    });
    return best % (1U << kSlotBits);
  }
};

class WarpScheduler : public InArena {
 public:
  virtual ~WarpScheduler() = default;

  /// Returns one of view.ready, which then issues.
  virtual unsigned pick(const SchedulerView& view) = 0;
};

extern const ChoiceParameter kSchedulerPolicy;

}  // namespace heddle
