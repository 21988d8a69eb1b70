// Brings a partition's state into the host's cache while the partition before it runs.
//
// Eighty SMs do not fit in that cache together, so each visit to one would otherwise begin with a
// thousand misses, one after the other. No model says what it uses: now and then the prefetcher
// sees which lines of the partition's arena change over a few visits, and fetches those.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/arena.hpp"

namespace heddle {

class Prefetcher {
 public:
  struct Plan {
    const Prefetcher* prefetcher = nullptr;
    size_t next = 0;
    size_t end = 0;
    size_t per_step = 0;

    void step() {
      if (next >= end) return;
      prefetcher->fetch(next, std::min(next + per_step, end));
      next += per_step;
    }
    void finish() const {
      if (next < end) prefetcher->fetch(next, end);
    }
  };

  explicit Prefetcher(const Arena& arena) : arena_(arena) {}

  /// The partition has run so many ticks, and its state is at hand.
  void end_visit(uint64_t ticks);

  /// To fetch the state in `steps` parts, unless the last visit did too little to repay it.
  Plan plan(uint64_t steps);

 private:
  /// Calls visit(number, line, checksum) for each line of the arena's slabs.
  template <class Visit>
  void for_each_line(const Visit& visit) const;
  void list_changed_lines();
  void fetch(size_t first, size_t last) const;

  const Arena& arena_;
  uint64_t last_ticks_ = 0;
  uint64_t visits_ = 0;
  uint64_t next_survey_ = 2;
  bool is_used_ = false;
  std::vector<uint16_t> checksums_;  ///< By line, during a survey.
  /// They count from the first slab, which halves the list. One out of reach is only useless.
  std::vector<int32_t> lines_;
  uintptr_t origin_ = 0;
};

}  // namespace heddle
