// The generic address space: global memory, and a window onto each of the other spaces. Constants
// need no window, since they lie in global memory.
#pragma once

#include "arch/program/types.hpp"

namespace heddle {

struct AddressMap {
  Address global_begin;  ///< Device allocations lie in [global_begin, global_end).
  Address global_end;
  Address windows;  ///< The shared, local and parameter windows follow one another from here.
  unsigned window_bits;
  Address mask;  ///< The bits that an address has.

  /// 64-bit addresses lie where Linux puts nothing of its own accord, so that a device pointer is
  /// never a host pointer. The low word of an address in a window is its offset, as on hardware.
  static constexpr AddressMap of(unsigned address_bits) {
    if (address_bits == 32) return {0x1000'0000, 0xf000'0000, 0xf100'0000, 24, 0xffff'ffff};
    return {0x2000'0000'0000, 0x4000'0000'0000, 0x1f01'0000'0000, 32, ~Address{0}};
  }

  /// The generic address of the start of the global, shared, local or parameter space.
  constexpr Address base(Space space) const {
    if (space == Space::global) return 0;
    const Address index = space == Space::shared ? 0 : space == Space::local ? 1 : 2;
    return windows + (index << window_bits);
  }

  constexpr Space space_of(Address generic) const {
    const Address index = (generic - windows) >> window_bits;
    if (index > 2) return Space::global;
    return index == 0 ? Space::shared : index == 1 ? Space::local : Space::param;
  }
};

}  // namespace heddle
