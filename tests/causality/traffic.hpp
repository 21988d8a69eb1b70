// Random kernels whose threads pass values through global memory, with every kind and width of
// access. Memory is an array of 16-byte cells, so that threads on different SMs share lines.
#pragma once

#include "tests/causality/trial.hpp"

namespace heddle::test {

struct Traffic {
  Trial trial;
  std::vector<uint32_t> expected;  ///< The memory at the end, worked out one thread at a time.
};

/// In each phase a cell belongs to one thread. A barrier then hands it to another, of the same
/// block or of any. The kernel has no race, so PTX allows only one result.
Traffic orderly_traffic(Dice& dice);

/// All threads fight over a few cells, print, and let what they read decide what they do next.
/// Some launches end in a trap or at the cycle limit.
Trial racy_traffic(Dice& dice, Timing timing);

}  // namespace heddle::test
