// Chooses which ready warp issues.
#pragma once

#include <cstdint>
#include <span>

#include "modules/base/slot_set.hpp"
#include "support/config.hpp"

namespace heddle {

/// What a policy may know. A slot is a warp, or under `dual_path` one of a warp's two paths.
struct SchedulerView {
  const SlotSet& ready;  ///< Never empty. Each has its operands, and room in its unit.
  /// By slot: how many warps reached this scheduler before its own did.
  std::span<const uint64_t> arrival_order;

  unsigned oldest() const {
    return best([](uint64_t a, uint64_t b) { return a < b; });
  }
  unsigned youngest() const {
    return best([](uint64_t a, uint64_t b) { return a > b; });
  }

 private:
  template <class Better>
  unsigned best(const Better& is_better) const {
    unsigned chosen = ready.first_from(0);
    uint64_t best_order = arrival_order[chosen];
    ready.for_each([&](unsigned slot) {
      const uint64_t order = arrival_order[slot];
      chosen = is_better(order, best_order) ? slot : chosen;
      best_order = is_better(order, best_order) ? order : best_order;
    });
    return chosen;
  }
};

class WarpScheduler {
 public:
  virtual ~WarpScheduler() = default;

  /// Returns one of view.ready, which then issues.
  virtual unsigned pick(const SchedulerView& view) = 0;
};

extern const ChoiceParameter kSchedulerPolicy;

}  // namespace heddle
