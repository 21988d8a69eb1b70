// Asks the host to bring memory into its cache. Any address is harmless.
#pragma once

#include <bit>
#include <cstdint>

namespace heddle {

inline constexpr uintptr_t kHostLineBytes = 64;

inline void prefetch(uintptr_t address) {
  __builtin_prefetch(std::bit_cast<const void*>(address));
  // GCC takes a function that only prefetches for one without effect, and drops the calls to it.
  asm volatile("");
}

/// Only as far as the second level, so that it pushes nothing out of the first.
inline void prefetch_for_later(uintptr_t address) {
  __builtin_prefetch(std::bit_cast<const void*>(address), 0, 2);
  asm volatile("");
}
inline void prefetch(const void* address) { prefetch(std::bit_cast<uintptr_t>(address)); }

}  // namespace heddle
