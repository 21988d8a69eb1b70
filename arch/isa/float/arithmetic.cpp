// Floating-point add, sub, mul, fma and mad, in every precision.
#include "arch/isa/float/double_lanes.hpp"
#include "arch/isa/float/modifiers.hpp"
#include "arch/isa/overloaded.hpp"

namespace heddle::isa {
namespace {

/// a * b + c, cut to a float whose last bit is set if anything was lost. Rounding that again to a
/// 16-bit format gives what a single rounding would (Boldo and Melquiond's rounding to odd).
float fused_to_odd(float a, float b, float c) {
  const double product = double{a} * b;
  const double sum = product + c;
  const double c_part = sum - product;
  const double sum_error = (product - (sum - c_part)) + (c - c_part);
  const auto nearest = static_cast<float>(sum);
  const double excess = ((nearest - sum) - sum_error) * std::copysign(1.0, sum);
  const Word truncated = std::bit_cast<Word>(nearest) - Word{excess > 0};
  return std::bit_cast<float>(truncated | Word{excess > 0} | Word{excess < 0});
}

// Each operation in single precision, doubled for .ftz, in double precision with the host's NaNs
// and with a GPU's, and as a float that is fit to round to 16 bits. A float has over twice the
// digits of either, so that only a fused sum needs care.

struct Add {
  static float of(float a, float b) { return a + b; }
  static float doubled(float a, float b) { return 2 * (a + b); }
  static double bare(double a, double b) { return a + b; }
  static double of(double a, double b) { return propagate_nan(bare(a, b), a, b); }
  static float for_half(float a, float b) { return a + b; }
};

struct Sub {
  static float of(float a, float b) { return a - b; }
  static float doubled(float a, float b) { return 2 * (a - b); }
  static double bare(double a, double b) { return a - b; }
  static double of(double a, double b) { return propagate_nan(bare(a, b), a, b); }
  static float for_half(float a, float b) { return a - b; }
};

struct Mul {
  static float of(float a, float b) { return a * b; }
  static float doubled(float a, float b) { return 2 * a * b; }
  static double bare(double a, double b) { return a * b; }
  static double of(double a, double b) { return propagate_nan(bare(a, b), a, b); }
  static float for_half(float a, float b) { return a * b; }
};

struct Fma {
  static float of(float a, float b, float c) { return std::fma(a, b, c); }
  static float doubled(float a, float b, float c) { return std::fma(2 * a, b, 2 * c); }
  static double bare(double a, double b, double c) { return std::fma(a, b, c); }
  static double of(double a, double b, double c) { return propagate_nan(bare(a, b, c), a, c, b); }
  static float for_half(float a, float b, float c) { return fused_to_odd(a, b, c); }
};

using FloatPair = std::array<float, 2>;

/// The forms of one operation. `kInput` numbers its inputs.
template <class Op, size_t... kInput>
struct Forms {
  static constexpr unsigned kInputs = sizeof...(kInput);

  /// `T`, once for each input.
  template <class T, size_t>
  using Each = T;

  static float plain(Each<float, kInput>... x) { return canonical(Op::of(x...)); }

  static float single(FloatMode mode, Each<float, kInput>... x) {
    return mode.output(Op::of(mode.input(x)...), Op::doubled(mode.input(x)...));
  }

  static FloatPair single_pair(FloatMode mode, Each<FloatPair, kInput>... x) {
    return {single(mode, x[0]...), single(mode, x[1]...)};
  }

  static double wide(Each<double, kInput>... x) { return Op::of(x...); }

  template <class T>
  static T half(FloatMode mode, Each<T, kInput>... x) {
    return mode.output<T>(Op::for_half(mode.input(x).value()...));
  }

  template <class T>
  static Word half_pair(FloatMode mode, Each<Word, kInput>... x) {
    return half<T>(mode, T::low(x)...).bits | half<T>(mode, T::high(x)...).bits << 16;
  }

  /// The last input and the result are single precision, and the other inputs are halves.
  template <class T>
  static float mixed(FloatMode mode, Each<Word, kInput>... x) {
    return single(mode, (kInput + 1 == kInputs ? std::bit_cast<float>(x) : T::low(x).value())...);
  }

  static Handler handler(const Decoder& d, Type type, FloatMode mode) {
    switch (type) {
      case Type::f32:
        return mode == FloatMode{} ? lanewise<plain>(d) : rounded_lanewise<single>(d, mode);
      case Type::f32x2:
        return directed<each_lane<single_pair>>;
      case Type::f64:
        if (mode.rounding != Rounding::nearest_even) return rounded_lanewise<wide>(d, mode);
        return DoubleLanes<wide, Op::bare, kInput...>::handler(d.config());
      default:  // A lone half is computed as a pair whose high half nobody reads.
        return is_bfloat(type) ? lanewise<half_pair<BFloat>>(d) : lanewise<half_pair<Half>>(d);
    }
  }

  static Handler mixed_handler(Type half_type) {
    return is_bfloat(half_type) ? directed<each_lane<mixed<BFloat>>>
                                : directed<each_lane<mixed<Half>>>;
  }
};

using FusedForms = Forms<Fma, 0, 1, 2>;

constexpr TypeSet kArithmeticTypes = kFloatTypes | kHalfTypes | TypeSet{Type::f32x2};

FloatMode take_mode(Decoder& d, Type type, Rounding rounding, bool is_fused) {
  const bool is_half = kHalfTypes.has(type);
  if (is_half && rounding != Rounding::nearest_even) {
    if (is_fused && is_bfloat(type))
      d.unsupported("a directed fma on .bf16, which the manual does not define");
    d.fail("this type rounds only with .rn");
  }
  const bool ftz = take_ftz(d, type);
  const bool sat = take_if(d, "sat", type == Type::f32 || (is_half && !is_bfloat(type)));
  return {rounding, ftz, sat, take_if(d, "relu", is_fused && is_half && !sat)};
}

template <class Op>
void decode_operation(Decoder& d, Rounding rounding, TypeSet types, bool may_mix) {
  const Type type = d.take_type(types);
  const FloatMode mode = take_mode(d, type, rounding, Op::kInputs == 3);
  set_mode(d, mode);
  if (may_mix && type == Type::f32 && !mode.ftz && peek_type(d)) {
    const Type half = d.take_type({Type::f16, Type::bf16});
    for (unsigned i = 1; i <= Op::kInputs; ++i) d.source(i, i == Op::kInputs ? type : half);
    d.destination(0, type);
    return implement(d, Op::mixed_handler(half), {Pipe::fp32});
  }
  bind_operands(d, type, Op::kInputs);
  implement(d, Op::handler(d, type, mode),
            {float_pipe(type), static_cast<uint16_t>(type == Type::f32x2 ? 2 : 1)});
}

template <class Op>
void decode_binary(Decoder& d, bool may_mix) {
  const Rounding rounding = take_rounding(d).value_or(Rounding::nearest_even);
  decode_operation<Forms<Op, 0, 1>>(d, rounding, kArithmeticTypes, may_mix);
}

void decode_fma(Decoder& d) {
  if (d.take("oob")) d.unsupported("fma.oob, which serves tensor copies");
  decode_operation<FusedForms>(d, require_rounding(d), kArithmeticTypes, true);
}

const Opcode kFma{"fma", decode_fma, "Floating point",
                  "floats, mixed .f32.f16; .ftz .sat .relu, all roundings; not .oob"};

}  // namespace

void decode_float_add(Decoder& d) { decode_binary<Add>(d, true); }
void decode_float_sub(Decoder& d) { decode_binary<Sub>(d, true); }
void decode_float_mul(Decoder& d) { decode_binary<Mul>(d, false); }

/// Old modules name no rounding. Their mad is fused too, as when a driver compiles them today.
void decode_float_mad(Decoder& d) {
  const bool is_old = d.ptx_version() < 32 || d.target() < 20;
  const Rounding rounding =
      is_old ? take_rounding(d).value_or(Rounding::nearest_even) : require_rounding(d);
  decode_operation<FusedForms>(d, rounding, kFloatTypes, false);
}

}  // namespace heddle::isa
