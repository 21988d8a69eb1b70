// Asks the host to bring memory into its cache. Any address is harmless.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace heddle {

inline constexpr uintptr_t kHostLineBytes = 64;

inline void prefetch(uintptr_t address) {
  __builtin_prefetch(std::bit_cast<const void*>(address));
  // GCC takes a function that only prefetches for one without effect, and drops the calls to it.
  asm volatile("");
}

inline void prefetch(const void* address) { prefetch(std::bit_cast<uintptr_t>(address)); }
inline void prefetch_range(const void* first, size_t bytes) {
  const auto begin = std::bit_cast<uintptr_t>(first);
  for (uintptr_t line = begin & -kHostLineBytes; line < begin + bytes; line += kHostLineBytes)
    prefetch(line);
}

}  // namespace heddle
