// The steps that the fast conversions share. None has a branch.
#pragma once

#include "arch/isa/float/modifiers.hpp"

namespace heddle::isa {

/// Extends the low bits of a word, by their sign or by zeros.
struct Extension {
  uint8_t unused_bits;
  bool is_signed;

  static Extension of(Type type) {
    return {static_cast<uint8_t>(32 - std::min(bits(type), 32U)), heddle::is_signed(type)};
  }

  Word operator()(Word word) const {
    const Word sign = Word{is_signed} << (31 - unused_bits);
    return ((word & ~Word{0} >> unused_bits) ^ sign) - sign;
  }
};

/// Adding 2^23 leaves no room for a fraction, so the host's adder rounds it away.
inline float integral(Rounding rounding, float a) {
  const float size = std::abs(a);
  const float nearest = std::copysign(choose(size < 0x1p23F, size + 0x1p23F - 0x1p23F, size), a);
  const Word inward = mask_if(rounding == Rounding::toward_zero);
  const Word lowers =
      mask_if(nearest > a) & (mask_if(rounding == Rounding::down) | (inward & mask_if(a > 0)));
  const Word raises =
      mask_if(nearest < a) & (mask_if(rounding == Rounding::up) | (inward & mask_if(a < 0)));
  return std::copysign(nearest + static_cast<float>(static_cast<int32_t>(lowers - raises)), a);
}

inline int32_t to_s32(FloatMode mode, float a) {
  const float whole = integral(mode.rounding, mode.input(a));
  const auto inside = static_cast<int32_t>(choose(std::abs(whole) < 0x1p31F, whole, 0.0F));
  return choose(whole >= 0x1p31F, INT32_MAX, choose(whole <= -0x1p31F, INT32_MIN, inside));
}

}  // namespace heddle::isa
