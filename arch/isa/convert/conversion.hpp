// A cvt instruction's types and modifiers, and the handlers that carry one out.
#pragma once

#include <cmath>

#include "arch/isa/float/rounding.hpp"
#include "arch/isa/lanewise.hpp"

namespace heddle::isa {

struct Conversion {
  Type to;
  Type from;
  Rounding rounding = Rounding::nearest_even;
  bool to_integral : 1 = false;  ///< .rni, .rzi, .rmi or .rpi.
  bool ftz : 1 = false;
  bool sat : 1 = false;
  bool relu : 1 = false;
  bool satfinite : 1 = false;
};

inline constexpr TypeSet kPairTypes{Type::f16x2, Type::bf16x2, Type::e4m3x2, Type::e5m2x2};

/// A .tf32 value lies in the top bits of its register.
inline constexpr unsigned kTf32Shift = 13;

inline double round_to_integral(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::toward_zero:
      return std::trunc(value);
    case Rounding::down:
      return std::floor(value);
    case Rounding::up:
      return std::ceil(value);
    default:
      return std::nearbyint(value);
  }
}

/// Handles every legal conversion, a lane at a time, and sets the mode.
Handler general_conversion(Decoder& d, Conversion conversion);

/// A faster handler, with its mode set, for a conversion that kernels use often. Otherwise
/// null.
Handler common_conversion(Decoder& d, Conversion conversion);

/// The same, and a little slower, for most others between types of up to 32 bits.
Handler conversion_via_single(Decoder& d, Conversion conversion);

}  // namespace heddle::isa
