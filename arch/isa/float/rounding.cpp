#include "arch/isa/float/rounding.hpp"

#include <array>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace heddle::isa {

/// It stays a call, which no load or store can cross.
[[gnu::noinline]] void HostRounding::set(Rounding rounding) {
  const auto index = static_cast<unsigned>(rounding);
#if defined(__x86_64__)
  // fesetround also sets the x87 unit, and so takes far longer than a warp's arithmetic.
  constexpr std::array kModes = {_MM_ROUND_NEAREST, _MM_ROUND_TOWARD_ZERO, _MM_ROUND_DOWN,
                                 _MM_ROUND_UP};
  _mm_setcsr(_MM_MASK_MASK | kModes[index]);
#else
  std::fesetround(std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[index]);
#endif
  asm volatile("" ::: "memory");
}

}  // namespace heddle::isa
