// Brings a partition's state into the host's cache while the partition before it runs.
//
// Eighty SMs do not fit in that cache together, so each visit to one would otherwise begin with a
// thousand misses, one after the other. It changes nothing that is simulated.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/working_set.hpp"

namespace heddle {

class Clocked;

class Prefetcher {
 public:
  struct Plan {
    const WorkingSet* lines = nullptr;
    size_t next = 0;
    size_t end = 0;
    size_t per_step = 0;

    void step() {
      if (next >= end) return;
      lines->prefetch(next, std::min(next + per_step, end));
      next += per_step;
    }
    void finish() const {
      if (next < end) lines->prefetch(next, end);
    }
  };

  Prefetcher(const std::vector<Clocked*>& units, const std::vector<uint64_t>& calendar);

  /// Notes ticks of the units 64 * word + b, for each bit b of `units`.
  void note_ticks(size_t word, uint64_t units) {
    ticked_[word] |= units;
    ticks_ += std::popcount(units);
  }
  /// The partition has run, and its state is at hand.
  void end_visit();

  /// To fetch the state in `steps` parts, unless the last visit did too little to repay it.
  Plan plan(uint64_t steps);

 private:
  void list_state();

  const std::vector<Clocked*>& units_;
  const std::vector<uint64_t>& calendar_;
  std::vector<uint64_t> ticked_;  ///< Since the state was listed.
  uint64_t ticks_ = 0;
  uint64_t last_ticks_ = 0;
  uint64_t visits_ = 0;
  uint64_t next_listing_ = 2;
  bool is_used_ = false;
  WorkingSet lines_;
};

}  // namespace heddle
