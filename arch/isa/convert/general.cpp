// The meaning of cvt, for all types at once. Every float fits a double exactly, so a conversion
// widens its source without loss and then rounds once.
#include "arch/isa/convert/conversion.hpp"
#include "arch/isa/float/format.hpp"
#include "arch/isa/float/modifiers.hpp"
#include "arch/isa/integer/words.hpp"

namespace heddle::isa {
namespace {

/// The low bits of `value`, read as `type`.
Int128 as_integer(Type type, uint64_t value) {
  if (bits(type) < 64) return field(value, 0, bits(type), is_signed(type));
  return is_signed(type) ? Int128{static_cast<int64_t>(value)} : Int128{value};
}

uint64_t from_integer(Conversion c, Int128 value) {
  if (!is_float(c.to))
    return as_integer(c.to, c.sat ? saturate(value, bits(c.to), is_signed(c.to)) : value);
  if (c.sat) value = std::clamp<Int128>(value, 0, 1);
  return FloatFormat::of(c.to).encode(
      Exact{value < 0, static_cast<uint64_t>(value < 0 ? -value : value)}, c.rounding);
}

uint64_t float_to_integer(Conversion c, double value) {
  if (std::isnan(value)) {
    const bool gives_top_bit = c.from == Type::f64 || bits(c.to) == 64;
    return as_integer(c.to, uint64_t{gives_top_bit} << (bits(c.to) - 1));
  }
  const auto whole = static_cast<Int128>(std::clamp(value, -0x1p64, 0x1p64));
  return saturate(whole, bits(c.to), is_signed(c.to));
}

/// Only conversions to and from double precision keep a NaN's sign and the top of its payload.
uint64_t convert_nan(Conversion c, double nan) {
  const FloatFormat format = FloatFormat::of(c.to);
  if (c.from != Type::f64 && c.to != Type::f64) return format.canonical_nan();
  // Flushing is a single-precision operation of its own, which comes first.
  if (c.ftz && c.from == Type::f32) nan = canonical(static_cast<float>(nan));
  const uint64_t payload =
      (std::bit_cast<uint64_t>(quiet(nan)) & low_bits(52)) >> (52 - format.fraction_bits);
  return (std::signbit(nan) ? format.sign_bit() : 0) | format.overflow() | payload;
}

uint64_t float_to_float(Conversion c, double value) {
  if (c.sat) value = value > 0 ? std::min(value, 1.0) : 0;
  if (c.relu && value <= 0) value = 0;
  if (std::isnan(value)) return convert_nan(c, value);
  const FloatFormat format = FloatFormat::of(c.to);
  const uint64_t result = format.encode(value, c.rounding);
  const uint64_t magnitude = result & ~format.sign_bit();
  if (c.satfinite && magnitude == format.overflow()) return result - 1;
  if (!c.ftz || c.to != Type::f32) return result;
  // As in FloatMode::output, doubling shows whether full precision would round to a subnormal.
  const uint64_t doubled = format.encode(2 * value, c.rounding) & ~format.sign_bit();
  return doubled >> format.fraction_bits < 2 ? result & format.sign_bit() : result;
}

uint64_t convert_element(Conversion c, uint64_t source) {
  if (!is_float(c.from)) return from_integer(c, as_integer(c.from, source));
  double value = FloatFormat::of(c.from).decode(source);
  if (c.ftz && c.from == Type::f32 && std::abs(value) < std::numeric_limits<float>::min()) {
    value = std::copysign(0.0, value);
  }
  if (c.rounding == Rounding::nearest_away && std::isnan(value)) {
    // .rna is integer arithmetic, which cuts a NaN short and takes it for an overflow.
    return ((source >> kTf32Shift) - c.satfinite) << kTf32Shift;
  }
  if (c.to_integral) value = round_to_integral(value, c.rounding);
  if (!is_float(c.to)) return float_to_integer(c, value);
  return float_to_float(c, value) << (c.to == Type::tf32 ? kTf32Shift : 0);
}

template <class To, class From>
To convert(Conversion c, From a) {
  return convert_element(c, a);
}

Word convert_two(Conversion c, Word high, Word low) {
  return convert_element(c, high) << (bits(c.to) / 2) | convert_element(c, low);
}

Word convert_pair(Conversion c, Word a) { return convert_two(c, a >> (bits(c.from) / 2), a); }

}  // namespace

Handler general_conversion(Decoder& d, Conversion conversion) {
  set_mode(d, conversion);
  if (kPairTypes.has(conversion.from)) return each_lane<convert_pair>;
  if (kPairTypes.has(conversion.to)) return each_lane<convert_two>;
  return by_size(conversion.to, [&]<class To>(To) {
    return by_size(conversion.from,
                   []<class From>(From) -> Handler { return each_lane<convert<To, From>>; });
  });
}

}  // namespace heddle::isa
