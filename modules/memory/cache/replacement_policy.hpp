// Where the policies of a cache stand.
#pragma once

#include <heddle/cache.hpp>

namespace heddle {

/// The seat of a policy at a cache of so many `bytes` and `ways`.
Seat cache_seat(uint64_t bytes, unsigned ways, unsigned index = 0);

}  // namespace heddle
