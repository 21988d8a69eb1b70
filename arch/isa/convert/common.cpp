// Fast handlers for the conversions that kernels use most. general.cpp defines their meaning.
#include "arch/isa/convert/conversion.hpp"
#include "arch/isa/convert/single.hpp"

namespace heddle::isa {
namespace {

template <class To, class From>
To cast(From a) {
  return static_cast<To>(a);
}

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

Word resize_saturated(Resize mode, Word a) {
  const Word most = ~Word{0} >> mode.to.unused_bits >> Word{mode.to.is_signed};
  const Word least = ~most & mask_if(mode.to.is_signed);
  const Word value = mode.from(a);
  const Word is_negative = value >> 31 & Word{mode.from.is_signed};
  return choose(is_negative != 0, std::max(value, least) & mask_if(mode.to.is_signed),
                std::min(value, most));
}

Handler integer_conversion(Decoder& d, Conversion c) {
  set_mode(d, Resize{Extension::of(c.from), Extension::of(c.to)});
  if (c.sat)
    return bits(c.from) <= 32 && bits(c.to) <= 32 ? lanewise<resize_saturated>(d) : nullptr;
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

float to_integral(FloatMode mode, float a) {
  return mode.output(integral(mode.rounding, mode.input(a)));
}

float saturated(FloatMode mode, float a) { return mode.clamp(mode.input(a)); }
float flushed(FloatMode mode, float a) { return mode.input(canonical(a)); }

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

/// Where either type has 64 bits, a NaN gives the top bit alone.
template <class To, class From>
To to_long_integer(FloatMode mode, From a) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_same_v<From, float>) a = mode.input(a);
  if (std::isnan(a)) return static_cast<To>(uint64_t{1} << (8 * sizeof(To) - 1));
  const double whole = round_to_integral(a, mode.rounding);
  if (whole >= static_cast<double>(Limits::max())) return Limits::max();
  return whole > static_cast<double>(Limits::min()) ? static_cast<To>(whole) : Limits::min();
}

Handler long_conversion(Conversion c) {
  if (c.to == Type::f64) return c.sat ? nullptr : each_lane<to_integral_double>;
  if (bits(c.to) < 32) return nullptr;
  return by_long_type(c.to, [&]<class To>(To) -> Handler {
    if constexpr (sizeof(To) == sizeof(uint64_t)) {
      if (c.from == Type::f32) return each_lane<to_long_integer<To, float>>;
    }
    return each_lane<to_long_integer<To, double>>;
  });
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
  if (!is_float(c.to) && !is_float(c.from)) return integer_conversion(d, c);
  set_mode(d, FloatMode{c.rounding, c.ftz, c.sat});
  if (c.from == Type::f32 && (c.to == Type::f32 || kWordTypes.has(c.to)))
    return single_conversion(d, c);
  if (kFloatTypes.has(c.from) && c.to_integral) return long_conversion(c);
  const bool is_plain = c.rounding == Rounding::nearest_even &&
                        !(c.to_integral || c.ftz || c.sat || c.relu || c.satfinite);
  return is_plain ? plain_conversion(d, c.to, c.from) : nullptr;
}

}  // namespace heddle::isa
