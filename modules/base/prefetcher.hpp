// Brings a partition's state into the host's cache while the partition before it runs.
//
// Eighty SMs do not fit in that cache together, so each visit to one would otherwise begin with a
// thousand misses, one after the other. It changes nothing that is simulated.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "support/working_set.hpp"

namespace heddle {

class Unit;

class Prefetcher {
 public:
  Prefetcher(const std::vector<Unit*>& units, const std::vector<uint64_t>& calendar);

  /// Notes ticks of the units 64 * word + b, for each bit b of `units`.
  void note_ticks(size_t word, uint64_t units) {
    ticked_[word] |= units;
    ticks_ += std::popcount(units);
  }
  /// The partition has run, and its state is at hand.
  void end_visit();

  /// Prepares to fetch the state in `steps` parts, unless the last visit did too little to repay
  /// it.
  void begin(uint64_t steps);
  void step() {
    if (fetched_ < wanted_) fetch_up_to(fetched_ + step_);
  }
  void finish() { fetch_up_to(wanted_); }

 private:
  void list_state();
  void fetch_up_to(size_t line);

  const std::vector<Unit*>& units_;
  const std::vector<uint64_t>& calendar_;
  std::vector<uint64_t> ticked_;  ///< Since the state was listed.
  uint64_t ticks_ = 0;
  uint64_t last_ticks_ = 0;
  uint64_t visits_ = 0;
  uint64_t next_listing_ = 2;
  bool is_used_ = false;

  WorkingSet lines_;  ///< The units' state, and then the values.
  size_t state_lines_ = 0;
  size_t wanted_ = 0;
  size_t fetched_ = 0;
  size_t step_ = 0;
};

}  // namespace heddle
