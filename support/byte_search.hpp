// Compares sixteen bytes with one value at once, so that a search of them takes no branch that the
// host could not predict.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace heddle {

inline constexpr size_t kSearchedBytes = 16;

/// Bit i is set if bytes[i] is the `value`.
inline unsigned match_bytes(const uint8_t* bytes, uint8_t value) {
#if defined(__SSE2__)
  const __m128i all = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
  return _mm_movemask_epi8(_mm_cmpeq_epi8(all, _mm_set1_epi8(static_cast<char>(value))));
#else
  unsigned matches = 0;
  for (size_t i = 0; i < kSearchedBytes; ++i) matches |= unsigned{bytes[i] == value} << i;
  return matches;
#endif
}

}  // namespace heddle
