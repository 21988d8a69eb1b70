#include "modules/memory/l1/capacity.hpp"

#include <algorithm>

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

}  // namespace

uint64_t l1_capacity(const Config& config, uint64_t carved_bytes) {
  const uint64_t size = config[kL1Size];
  return std::max(size - std::min(size, carved_bytes), std::min(size, config[kMinSize]));
}

}  // namespace heddle
