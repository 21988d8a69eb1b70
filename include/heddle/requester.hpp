// Who asks, and for what.
#pragma once

#include <heddle/types.hpp>

namespace heddle {

inline constexpr unsigned kNobody = ~0U;

/// A warp, at one of its operations. What no warp asks for has kNobody and kNoPc.
struct Requester {
  unsigned sm = kNobody;
  unsigned warp = kNobody;  ///< Its slot in the SM, which a later warp inherits when it exits.
  unsigned warp_in_block = kNobody;
  Pc pc = kNoPc;
  uint64_t block = 0;   ///< Its number in the grid, with x running fastest.
  uint64_t launch = 0;  ///< As %gridid.
};

/// A request for some of the sectors of one line.
struct CacheAccess {
  enum class Kind : uint8_t {
    load,
    store,
    atomic,
    prefetch,
    fetch,       ///< Of instructions or constants. Only the SM is known.
    write_back,  ///< From L2 to DRAM. Nothing else is known.
    host_copy,   ///< Into L2, between launches.
  };

  Requester who{};
  Cycle cycle = 0;
  Address address = 0;  ///< Of the first word that it touches.
  Sectors sectors = 0;
  Kind kind = Kind::load;
  uint16_t part = 0;  ///< A warp's access has one request for each line. They count from 0.
  unsigned set = 0;
  unsigned sets = 1;  ///< Of the cache. An L1 has fewer where blocks use shared memory.

  /// The address of the line's first byte.
  Address line() const { return address - address % kLineBytes; }
};

}  // namespace heddle
