#include "arch/isa/float/format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace heddle::isa {
namespace {

constexpr FloatFormat kDouble{11, 52};

Exact unpack(FloatFormat format, uint64_t encoding) {
  const auto field =
      static_cast<int>(encoding >> format.fraction_bits & low_bits(format.exponent_bits));
  const uint64_t leading_one = uint64_t{field != 0} << format.fraction_bits;
  return {(encoding & format.sign_bit()) != 0,
          leading_one | (encoding & low_bits(format.fraction_bits)),
          std::max(field, 1) - format.bias() - static_cast<int>(format.fraction_bits)};
}

bool points_outward(Rounding rounding, bool negative) {
  return rounding == (negative ? Rounding::down : Rounding::up);
}

/// The magnitude of `value` in whole units of 2^`place`.
uint64_t round_at(Exact value, int place, Rounding rounding) {
  const int shift = place - value.exponent;
  if (shift <= 0) return value.significand << -shift;
  const uint64_t kept = shift < 64 ? value.significand >> shift : 0;
  const bool half = shift <= 64 && (value.significand >> (shift - 1) & 1) != 0;
  const bool sticky = (value.significand & low_bits(shift - 1)) != 0;
  switch (rounding) {
    case Rounding::nearest_even:
      return kept + (half && (sticky || (kept & 1) != 0));
    case Rounding::nearest_away:
      return kept + half;
    default:
      return kept + ((half || sticky) && points_outward(rounding, value.negative));
  }
}

}  // namespace

Exact Exact::of(double finite) { return unpack(kDouble, std::bit_cast<uint64_t>(finite)); }

FloatFormat FloatFormat::of(Type type) {
  switch (type) {
    case Type::e4m3:
    case Type::e4m3x2:
      return {4, 3, false};
    case Type::e5m2:
    case Type::e5m2x2:
      return {5, 2};
    case Type::f16:
    case Type::f16x2:
      return {5, 10};
    case Type::bf16:
    case Type::bf16x2:
      return {8, 7};
    case Type::tf32:
      return {8, 10};
    case Type::f64:
      return kDouble;
    default:
      return {8, 23};
  }
}

double FloatFormat::decode(uint64_t encoding) const {
  const Exact value = unpack(*this, encoding);
  if ((encoding & (sign_bit() - 1)) < overflow()) {
    return std::bit_cast<double>(kDouble.encode(value, Rounding::nearest_even));
  }
  const uint64_t payload = (encoding & low_bits(fraction_bits))
                           << (kDouble.fraction_bits - fraction_bits);
  return std::bit_cast<double>((value.negative ? kDouble.sign_bit() : 0) | kDouble.overflow() |
                               payload);
}

uint64_t FloatFormat::encode(Exact value, Rounding rounding) const {
  const uint64_t sign = value.negative ? sign_bit() : 0;
  if (value.significand == 0) return sign;
  const int top = value.exponent + static_cast<int>(std::bit_width(value.significand)) - 1;
  const int exponent = std::max(top, 1 - bias());
  // The leading one adds 1 to the exponent field, and a carry out of the fraction adds another.
  const uint64_t magnitude = (static_cast<uint64_t>(exponent + bias() - 1) << fraction_bits) +
                             round_at(value, exponent - static_cast<int>(fraction_bits), rounding);
  if (magnitude < overflow()) return sign | magnitude;
  const bool overflows = rounding == Rounding::nearest_even || rounding == Rounding::nearest_away ||
                         points_outward(rounding, value.negative);
  return sign | (overflows ? overflow() : overflow() - 1);
}

uint64_t FloatFormat::encode(double value, Rounding rounding) const {
  if (std::isnan(value)) return canonical_nan();
  if (std::isinf(value)) return (value < 0 ? sign_bit() : 0) | overflow();
  return encode(Exact::of(value), rounding);
}

}  // namespace heddle::isa
