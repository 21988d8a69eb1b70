// Instructions on a float's sign and class: neg, abs, copysign and testp.
#include "arch/isa/float/modifiers.hpp"
#include "arch/isa/overloaded.hpp"

namespace heddle::isa {
namespace {

template <bool kNegates, class T>
T change_sign(T a) {
  return kNegates ? -a : std::abs(a);
}

// The hardware runs neg and abs through its adder, so NaNs come out as they do from add.

template <bool kNegates>
float signed_single(FloatMode mode, float a) {
  return canonical(change_sign<kNegates>(mode.input(a)));
}

template <bool kNegates>
double signed_wide(double a) {
  return propagate_nan(change_sign<kNegates>(a), a);
}

template <bool kNegates, class T>
Word signed_half(FloatMode mode, T a) {
  return T::nearest(change_sign<kNegates>(mode.input(a).value())).bits;
}

template <bool kNegates, class T>
Word signed_pair(FloatMode mode, Word a) {
  return signed_half<kNegates>(mode, T::low(a)) | signed_half<kNegates>(mode, T::high(a)) << 16;
}

template <bool kNegates>
void decode_sign_change(Decoder& d) {
  const Type type = d.take_type(kFloatTypes | kHalfTypes);
  set_mode(d, FloatMode{.ftz = take_ftz(d, type)});
  bind_operands(d, type, 1);
  if (type == Type::f32) return implement(d, lanewise<signed_single<kNegates>>(d), {Pipe::fp32});
  if (type == Type::f64) return implement(d, lanewise<signed_wide<kNegates>>(d), {Pipe::fp64});
  implement(d,
            by_half_format(type, [&]<class T>(T) { return lanewise<signed_pair<kNegates, T>>(d); }),
            {Pipe::fp16});
}

template <class Bits>
Bits copy_sign(Bits a, Bits b) {
  constexpr Bits kMagnitude = ~Bits{0} >> 1;
  return (a & ~kMagnitude) | (b & kMagnitude);
}

void decode_copysign(Decoder& d) {
  const Type type = d.take_type(kFloatTypes);
  bind_operands(d, type, 2);
  implement(d, by_size(type, [&]<class T>(T) { return lanewise<copy_sign<T>>(d); }));
}

enum class Property : uint8_t { finite, infinite, number, not_a_number, normal, subnormal };

template <class T>
bool testp(Property property, T a) {
  switch (property) {
    case Property::finite:
      return std::isfinite(a);
    case Property::infinite:
      return std::isinf(a);
    case Property::number:
      return !std::isnan(a);
    case Property::not_a_number:
      return std::isnan(a);
    case Property::normal:
      return std::isnormal(a) || a == 0;
    default:
      return std::fpclassify(a) == FP_SUBNORMAL;
  }
}

void decode_testp(Decoder& d) {
  set_mode(d, static_cast<Property>(d.require_one_of(
                  {"finite", "infinite", "number", "notanumber", "normal", "subnormal"})));
  const Type type = d.take_type(kFloatTypes);
  bind_operands(d, Type::pred, {type});
  implement(d, type == Type::f32 ? each_lane<testp<float>> : each_lane<testp<double>>,
            {float_pipe(type)});
}

const Opcode kCopysign{"copysign", decode_copysign, "Floating point", ".f32 .f64"};
const Opcode kTestp{"testp", decode_testp, "Floating point", ".f32 .f64, every property"};

}  // namespace

void decode_float_neg(Decoder& d) { decode_sign_change<true>(d); }
void decode_float_abs(Decoder& d) { decode_sign_change<false>(d); }

}  // namespace heddle::isa
