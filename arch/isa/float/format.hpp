// Any binary floating-point format, from 8 to 64 bits, and rounding into it with integers alone.
#pragma once

#include <cstdint>
#include <heddle/bits.hpp>

#include "arch/isa/float/rounding.hpp"
#include "arch/program/type.hpp"

namespace heddle::isa {

/// A finite number: `significand` times two to the `exponent`.
struct Exact {
  bool negative = false;
  uint64_t significand = 0;
  int exponent = 0;

  static Exact of(double finite);
};

struct FloatFormat {
  unsigned exponent_bits;
  unsigned fraction_bits;
  /// Without infinities, as in .e4m3, the top exponent holds numbers and only all ones is NaN.
  bool has_infinity = true;

  /// Of a float type or of a pair's elements. A .tf32 value is the top 19 bits of its register.
  static FloatFormat of(Type type);

  constexpr unsigned size() const { return 1 + exponent_bits + fraction_bits; }
  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr uint64_t sign_bit() const { return uint64_t{1} << (size() - 1); }
  constexpr uint64_t canonical_nan() const { return sign_bit() - 1; }
  /// The first magnitude that is not a number: infinity, if there is one.
  constexpr uint64_t overflow() const {
    return has_infinity ? low_bits(exponent_bits) << fraction_bits : canonical_nan();
  }

  /// The value of the low size() bits. A NaN keeps its sign and its payload.
  double decode(uint64_t encoding) const;
  uint64_t encode(Exact value, Rounding rounding) const;
  /// A NaN becomes the canonical one.
  uint64_t encode(double value, Rounding rounding) const;
};

}  // namespace heddle::isa
