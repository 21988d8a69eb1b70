// Floating-point min and max. A NaN loses to a number, and -0 is less than +0.
#include "arch/isa/float/modifiers.hpp"
#include "arch/isa/overloaded.hpp"

namespace heddle::isa {
namespace {

struct Extremum {
  bool ftz;
  bool keeps_nan;
  bool magnitudes;
  bool xors_signs;
};

/// An integer that orders numbers as their values do, with -0 before +0.
template <class T>
auto rank(T value) {
  using Bits = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;
  const auto word = std::bit_cast<Bits>(value);
  return word ^ (word >> (8 * sizeof(T) - 1) & std::numeric_limits<Bits>::max());
}

/// Gives `b` if both are NaN.
template <bool kMax, class T>
T better(T a, T b) {
  const T winner = choose(kMax ? rank(a) > rank(b) : rank(a) < rank(b), a, b);
  return choose(std::isnan(a), b, choose(std::isnan(b), a, winner));
}

template <bool kMax>
float plain(FloatMode mode, float a, float b) {
  return canonical(better<kMax>(mode.input(a), mode.input(b)));
}

template <bool kMax>
double wide(double a, double b) {
  return propagate_nan(better<kMax>(a, b), a, b);
}

template <bool kMax>
float modified(Extremum mode, float a, float b) {
  const Word ignored = mask_if(mode.magnitudes) & kSignBit;
  const auto seen = [&](float x) {
    return std::bit_cast<float>(std::bit_cast<Word>(x) & ~ignored);
  };
  const Word sign =
      (std::bit_cast<Word>(a) ^ std::bit_cast<Word>(b)) & mask_if(mode.xors_signs) & kSignBit;
  const Word nan = mask_if(mode.keeps_nan) & mask_if(std::isunordered(a, b));
  return canonical(
      std::bit_cast<float>(std::bit_cast<Word>(better<kMax>(seen(a), seen(b))) | sign | nan));
}

template <bool kMax>
float single_extremum(Extremum mode, float a, float b) {
  const FloatMode flush{.ftz = mode.ftz};
  return modified<kMax>(mode, flush.input(a), flush.input(b));
}

template <bool kMax>
float of_three(Extremum mode, float a, float b, float c) {
  return single_extremum<kMax>(mode, single_extremum<kMax>(mode, a, b), c);
}

template <bool kMax, class T>
Word half_extremum(Extremum mode, T a, T b) {
  const FloatMode flush{.ftz = mode.ftz};
  return T::nearest(modified<kMax>(mode, flush.input(a).value(), flush.input(b).value())).bits;
}

template <bool kMax, class T>
Word pair_extremum(Extremum mode, Word a, Word b) {
  return half_extremum<kMax>(mode, T::low(a), T::low(b)) |
         half_extremum<kMax>(mode, T::high(a), T::high(b)) << 16;
}

template <bool kMax>
void decode_extremum(Decoder& d) {
  const Type type = d.take_type(kFloatTypes | kHalfTypes);
  const bool has_three = type == Type::f32 && d.operand_count() == 4;
  bind_operands(d, type, has_three ? 3 : 2);
  if (type == Type::f64) return implement(d, lanewise<wide<kMax>>(d), {Pipe::fp64});

  const Extremum mode{take_ftz(d, type), d.take("NaN"), d.take("abs"),
                      take_if(d, "xorsign", !has_three)};
  if (!has_three && mode.magnitudes != mode.xors_signs) d.fail(".xorsign and .abs go together");
  if (type == Type::f32 && !has_three && !mode.keeps_nan && !mode.magnitudes) {
    set_mode(d, FloatMode{.ftz = mode.ftz});
    return implement(d, lanewise<plain<kMax>>(d), {Pipe::fp32});
  }
  set_mode(d, mode);
  if (type == Type::f32) {
    return implement(d, has_three ? each_lane<of_three<kMax>> : lanewise<single_extremum<kMax>>(d),
                     {Pipe::fp32});
  }
  implement(d,
            by_half_format(type, [&]<class T>(T) { return lanewise<pair_extremum<kMax, T>>(d); }),
            {Pipe::fp16});
}

}  // namespace

void decode_float_min(Decoder& d) { decode_extremum<false>(d); }
void decode_float_max(Decoder& d) { decode_extremum<true>(d); }

}  // namespace heddle::isa
