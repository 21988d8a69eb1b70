// What the kernels and the host agree on.
#pragma once

#include <cstdint>

namespace microbenchmarks {

/// Every kernel takes this one parameter. The first three members are device addresses.
struct KernelArguments {
  uint64_t input = 0;
  uint64_t output = 0;
  uint64_t timings = 0;  ///< A WarpTiming for each warp of the block.
  uint32_t count = 0;    ///< Trips of the timed loop.
  uint32_t value = 0;    ///< The kernel says what it means.
};

struct WarpTiming {
  int64_t start;
  int64_t stop;
};

/// Operations in one trip of a timed loop, for quick ones and for slow ones.
constexpr unsigned kLongTrip = 128;
constexpr unsigned kShortTrip = 16;

}  // namespace microbenchmarks
