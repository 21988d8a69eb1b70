// The banks of shared memory. Consecutive words lie in consecutive banks, and each bank serves one
// word in a pass, to any number of lanes.
//
// An access is split into phases of as many lanes as the banks are wide: with 32 banks of 4 bytes,
// a 64-bit access goes by half-warps and a 128-bit one by quarters. If every lane has the address
// of its neighbour (lane ^ 1 throughout, or lane ^ 2), twice as many lanes fit in a phase.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "arch/state/footprint.hpp"
#include "support/config.hpp"

namespace heddle {

class SharedBanks {
 public:
  struct Cost {
    unsigned phases = 0;  ///< The passes that the access would take without conflicts.
    unsigned passes = 0;
  };

  explicit SharedBanks(const Config& config);

  /// Atomics have no broadcast: lanes on the same word take turns.
  Cost cost(const Footprint& footprint, bool is_atomic) const {
    // The commonest case: a word or less for each lane, a bank for each, and all in one row.
    const bool is_one_pass = !is_atomic && footprint.bytes <= 1U << word_shift_ &&
                             first_phase_.contains(footprint.shared) &&
                             footprint.varying_bits >> row_shift_ == 0;
    return is_one_pass ? Cost{1, 1} : count_passes(footprint, is_atomic);
  }

  /// Calls visit(bank, row) for each word that the banks must serve.
  void for_each_word(const Footprint& footprint, bool is_atomic, const auto& visit) const {
    std::array<uint32_t, kMaxLanes> firsts;
    const unsigned words = std::max(footprint.bytes >> word_shift_, 1U);
    for (const uint64_t first :
         std::span(firsts).first(list_first_words(footprint, is_atomic, firsts))) {
      for (uint64_t word = first; word < first + words; ++word)
        visit(word % count(), word / count());
    }
  }
  /// The words that go to or from each lane, where neighbours on one address split them.
  unsigned words_per_lane(const Footprint& footprint, bool is_atomic) const;

  unsigned count() const { return 1U << (row_shift_ - word_shift_); }
  unsigned row_bytes() const { return 1U << row_shift_; }

 private:
  Cost count_passes(const Footprint& footprint, bool is_atomic) const;
  /// Of each lane that needs its own turn. Returns how many there are.
  size_t list_first_words(const Footprint& footprint, bool is_atomic,
                          std::array<uint32_t, kMaxLanes>& words) const;

  unsigned word_shift_;   ///< log2 of a bank's width.
  unsigned row_shift_;    ///< log2 of the width of all banks.
  LaneMask first_phase_;  ///< Of an access of single words.
};

}  // namespace heddle
