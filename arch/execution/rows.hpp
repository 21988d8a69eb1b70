// Reading a warp's rows from outside a handler.
#pragma once

#include "arch/isa/context.hpp"
#include "arch/state/grid.hpp"
#include "arch/state/warp.hpp"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace heddle {

/// A context for the hardware warp.
inline Context context_of(Warp& warp, const Operation& operation, LaneMask lanes) {
  Grid& grid = *warp.grid;
  return {.operation = &operation,
          .lanes = lanes,
          .members = lanes,
          .width = grid.width,
          .stride = grid.stride,
          .first_thread = warp.first_thread,
          .pools = {warp.registers, warp.registers, warp.registers, grid.constants.data()},
          .warp = &warp};
}

/// Those of `lanes` in which a predicate row holds.
inline LaneMask true_lanes(const Word* row, [[maybe_unused]] unsigned stride, LaneMask lanes) {
  uint64_t bits = 0;
#if defined(__SSE2__)
  const auto halves = [&](unsigned first) {
    const auto* words = reinterpret_cast<const __m128i*>(row + first);
    return _mm_packs_epi32(_mm_loadu_si128(words), _mm_loadu_si128(words + 1));
  };
  const auto mask = [](__m128i low, __m128i high) -> uint64_t {
    return _mm_movemask_epi8(_mm_slli_epi16(_mm_packs_epi16(low, high), 7));
  };
  if (stride == kUsualWidth) [[likely]] {
    return LaneMask(mask(halves(0), halves(8)) | mask(halves(16), halves(24)) << 16) & lanes;
  }
  for (unsigned first = 0; first < stride; first += kLaneGroup) {
    bits |= mask(halves(first), _mm_setzero_si128()) << first;
  }
#else
  for (const unsigned lane : lanes) bits |= uint64_t{row[lane] & 1} << lane;
#endif
  return LaneMask(bits) & lanes;
}

}  // namespace heddle
