// How much of an SM's storage is left to the L1 cache once shared memory is carved out of it.
#pragma once

#include "support/config.hpp"

namespace heddle {

extern const IntegerParameter kL1Size;

uint64_t l1_capacity(const Config& config, uint64_t carved_bytes);

}  // namespace heddle
