#include "modules/memory/l1/capacity.hpp"

#include <algorithm>
#include <bit>

#include "support/bits.hpp"

namespace heddle {

const IntegerParameter kL1Size{"l1.size",
                               128 << 10,
                               {128, 64 << 20},
                               "bytes",
                               "The L1 data cache of an SM whose blocks use no shared memory"};

namespace {

const IntegerParameter kMinSize{"l1.min_size",
                                32 << 10,
                                {128, 64 << 20},
                                "bytes",
                                "The part of l1.size that shared memory never takes"};
const IntegerParameter kCarveOutStep{
    "l1.carve_out_step",
    32 << 10,
    {128, 1 << 20, IntegerParameter::kPowerOfTwo},
    "bytes",
    "Shared memory is carved out in multiples of this, or in a power of two below it"};
const IntegerParameter kDedicated{"shared_memory.dedicated",
                                  0,
                                  {0, 16 << 20},
                                  "bytes",
                                  "Shared memory that has storage of its own, apart from the L1"};

}  // namespace

uint64_t l1_capacity(const Config& config, uint64_t shared_bytes) {
  const uint64_t size = config[kL1Size];
  if (shared_bytes <= config[kDedicated]) return size;
  const uint64_t needed = shared_bytes - config[kDedicated];
  const uint64_t carve_out =
      std::min(std::bit_ceil(needed), round_up(needed, config[kCarveOutStep]));
  return std::max(size - std::min(size, carve_out), std::min(size, config[kMinSize]));
}

}  // namespace heddle
