// Fast handlers for the conversions that kernels use most. general.cpp defines their meaning.
#include "arch/isa/convert/conversion.hpp"
#include "arch/isa/float/modifiers.hpp"

namespace heddle::isa {
namespace {

template <class To, class From>
To cast(From a) {
  return static_cast<To>(a);
}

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

struct Resize {
  Extension from;
  Extension to;
};

template <class From>
Word resize(Resize mode, From a) {
  return mode.to(mode.from(static_cast<Word>(a)));
}

std::array<Word, 2> widen(Resize mode, Word a) {
  const Word low = mode.from(a);
  return {low, 0 - (low >> 31 & Word{mode.from.is_signed})};
}

Handler integer_conversion(Decoder& d, Conversion c) {
  set_mode(d, Resize{Extension::of(c.from), Extension::of(c.to)});
  if (bits(c.to) == 64)
    return bits(c.from) == 64 ? lanewise<cast<uint64_t, uint64_t>>(d) : lanewise<widen>(d);
  return by_size(c.from, [&]<class T>(T) { return lanewise<resize<T>>(d); });
}

template <class T>
float from_half(T a) {
  return T::kExponentMask == Half::kExponentMask ? canonical(a.value()) : a.value();
}

template <class T>
T to_half(float a) {
  return T::nearest(a);
}

template <class T>
Word to_half_pair(float high, float low) {
  return T::nearest(high).bits << 16 | T::nearest(low).bits;
}

/// Adding 2^23 leaves no room for a fraction, so the host's adder rounds it away.
float integral(Rounding rounding, float a) {
  const float size = std::abs(a);
  const float nearest = std::copysign(choose(size < 0x1p23F, size + 0x1p23F - 0x1p23F, size), a);
  const Word inward = mask_if(rounding == Rounding::toward_zero);
  const Word lowers =
      mask_if(nearest > a) & (mask_if(rounding == Rounding::down) | (inward & mask_if(a > 0)));
  const Word raises =
      mask_if(nearest < a) & (mask_if(rounding == Rounding::up) | (inward & mask_if(a < 0)));
  return std::copysign(nearest + static_cast<float>(static_cast<int32_t>(lowers - raises)), a);
}

float to_integral(FloatMode mode, float a) {
  return mode.output(integral(mode.rounding, mode.input(a)));
}

float saturated(FloatMode mode, float a) { return mode.clamp(mode.input(a)); }
float flushed(FloatMode mode, float a) { return mode.input(canonical(a)); }

int32_t to_s32(FloatMode mode, float a) {
  const float whole = integral(mode.rounding, mode.input(a));
  const auto inside = static_cast<int32_t>(choose(std::abs(whole) < 0x1p31F, whole, 0.0F));
  return choose(whole >= 0x1p31F, INT32_MAX, choose(whole <= -0x1p31F, INT32_MIN, inside));
}

Word to_u32(FloatMode mode, float a) {
  const float whole = integral(mode.rounding, mode.input(a));
  const bool is_high = whole >= 0x1p31F;
  const float low = whole - choose(is_high, 0x1p31F, 0.0F);
  const auto inside = static_cast<int32_t>(choose(low > 0, choose(low < 0x1p31F, low, 0.0F), 0.0F));
  return inside | (mask_if(is_high) & kSignBit) | mask_if(whole >= 0x1p32F);
}

double to_integral_double(FloatMode mode, double a) {
  return propagate_nan(round_to_integral(a, mode.rounding), a);
}

/// A NaN gives the lowest number, as too low a value does.
template <class To>
To double_to_signed(FloatMode mode, double a) {
  constexpr To kLowest = std::numeric_limits<To>::min();
  const double whole = round_to_integral(a, mode.rounding);
  if (whole >= -static_cast<double>(kLowest)) return std::numeric_limits<To>::max();
  return whole > static_cast<double>(kLowest) ? static_cast<To>(whole) : kLowest;
}

Handler double_conversion(Conversion c) {
  if (c.to == Type::s32) return each_lane<double_to_signed<int32_t>>;
  if (c.to == Type::s64) return each_lane<double_to_signed<int64_t>>;
  return c.to == Type::f64 && !c.sat ? each_lane<to_integral_double> : nullptr;
}

Handler single_conversion(const Decoder& d, Conversion c) {
  if (c.to == Type::u32) return lanewise<to_u32>(d);
  if (c.to == Type::s32) return lanewise<to_s32>(d);
  if (c.to_integral) return lanewise<to_integral>(d);
  if (c.sat) return lanewise<saturated>(d);
  return c.ftz ? lanewise<flushed>(d) : lanewise<cast<Word, Word>>(d);
}

/// The conversions that round to nearest and have no other modifier.
Handler plain_conversion(const Decoder& d, Type to, Type from) {
  const auto is = [&](Type result, Type source) { return to == result && from == source; };
  if (is(Type::f32, Type::s32)) return lanewise<cast<float, int32_t>>(d);
  if (is(Type::f32, Type::u32)) return lanewise<cast<float, uint32_t>>(d);
  if (is(Type::f64, Type::s32)) return lanewise<cast<double, int32_t>>(d);
  if (is(Type::f64, Type::u32)) return lanewise<cast<double, uint32_t>>(d);
  if (is(Type::f32, Type::s64)) return each_lane<cast<float, int64_t>>;
  if (is(Type::f32, Type::u64)) return each_lane<cast<float, uint64_t>>;
  if (is(Type::f64, Type::s64)) return each_lane<cast<double, int64_t>>;
  if (is(Type::f64, Type::u64)) return each_lane<cast<double, uint64_t>>;
  if (is(Type::f64, Type::f64)) return lanewise<cast<uint64_t, uint64_t>>(d);
  if (is(Type::f64, Type::f32)) return lanewise<cast<double, float>>(d);
  if (is(Type::f32, Type::f64)) return lanewise<cast<float, double>>(d);
  if (is(Type::f32, Type::f16)) return lanewise<from_half<Half>>(d);
  if (is(Type::f32, Type::bf16)) return lanewise<from_half<BFloat>>(d);
  if (is(Type::f16, Type::f32)) return lanewise<to_half<Half>>(d);
  if (is(Type::bf16, Type::f32)) return lanewise<to_half<BFloat>>(d);
  if (is(Type::f16x2, Type::f32)) return lanewise<to_half_pair<Half>>(d);
  if (is(Type::bf16x2, Type::f32)) return lanewise<to_half_pair<BFloat>>(d);
  return nullptr;
}

}  // namespace

Handler common_conversion(Decoder& d, Conversion c) {
  if (!is_float(c.to) && !is_float(c.from)) return c.sat ? nullptr : integer_conversion(d, c);
  set_mode(d, FloatMode{c.rounding, c.ftz, c.sat});
  if (c.from == Type::f32 && (c.to == Type::f32 || kWordTypes.has(c.to)))
    return single_conversion(d, c);
  if (c.from == Type::f64 && c.to_integral) return double_conversion(c);
  const bool is_plain = c.rounding == Rounding::nearest_even &&
                        !(c.to_integral || c.ftz || c.sat || c.relu || c.satfinite);
  return is_plain ? plain_conversion(d, c.to, c.from) : nullptr;
}

}  // namespace heddle::isa
