// Floating-point div, rcp, sqrt and rsqrt. The approximate forms give the correctly rounded
// result, which is inside every error bound of the manual, and differ only in their cost.
#include "arch/isa/float/modifiers.hpp"
#include "arch/isa/overloaded.hpp"

namespace heddle::isa {
namespace {

// The IEEE forms are routines that refine an estimate. On Volta they take 60 cycles in single
// precision (Arafa et al., HPEC 2019), and 112 for a quotient and 101 for a root in double
// precision (RRZE-HPC gpu-benches), against 4 and 8 cycles for one trip.
constexpr Cost kSingleRoutine{Pipe::fp32, 15};
constexpr Cost kDoubleQuotient{Pipe::fp64, 14};
constexpr Cost kDoubleRoot{Pipe::fp64, 13};
constexpr Cost kEstimate{Pipe::sfu};

float div_single(FloatMode mode, float a, float b) {
  return mode.output(mode.input(a) / mode.input(b), 2 * mode.input(a) / mode.input(b));
}
float rcp_single(FloatMode mode, float a) { return div_single(mode, 1, a); }
float sqrt_single(FloatMode mode, float a) { return mode.output(std::sqrt(mode.input(a))); }
float rsqrt_single(FloatMode mode, float a) {
  return canonical(static_cast<float>(1 / std::sqrt(double{mode.input(a)})));
}

/// div.approx multiplies by a reciprocal, which underflows to zero for the largest divisors.
float div_approximate(FloatMode mode, float a, float b) {
  return div_single(mode, a, choose(std::abs(b) > 0x1p126F, std::copysign(INFINITY, b), b));
}

double div_double(double a, double b) { return propagate_nan(a / b, b, a); }
double rcp_double(double a) { return div_double(1, a); }
double sqrt_double(double a) { return propagate_nan(std::sqrt(a), a); }
double rsqrt_double(double a) { return propagate_nan(1 / std::sqrt(a), a); }

/// The gross .approx.ftz.f64 forms read and write only the high word.
template <double (*kFunction)(double)>
uint64_t of_high_word(uint64_t a) {
  const auto cut = [](uint64_t word) {
    const auto value = std::bit_cast<double>(word >> 32 << 32);
    const bool is_tiny = std::abs(value) < std::numeric_limits<double>::min();
    return choose(is_tiny, std::copysign(0.0, value), value);
  };
  const double result = kFunction(cut(a));
  return choose(std::isnan(result), uint64_t{~kSignBit} << 32,
                std::bit_cast<uint64_t>(cut(std::bit_cast<uint64_t>(result) + kSignBit)));
}

/// Takes .approx, which single precision implied before PTX 1.4.
bool take_approx(Decoder& d, Type type) {
  return d.take("approx") || (type == Type::f32 && has_implicit_modifiers(d));
}

FloatMode take_division_mode(Decoder& d, Type type, bool approximate) {
  const FloatMode mode{approximate ? Rounding::nearest_even : require_rounding(d),
                       take_ftz(d, type)};
  set_mode(d, mode);
  return mode;
}

void decode_rcp(Decoder& d) {
  const Type type = d.take_type(kFloatTypes);
  bind_operands(d, type, 1);
  const bool approximate = take_approx(d, type);
  if (type == Type::f64 && approximate) {
    d.require_one_of({"ftz"});
    return implement(d, lanewise<of_high_word<rcp_double>>(d), kEstimate);
  }
  if (type == Type::f64) d.take("ftz");  // Not in the manual, but ptxas lets it pass.
  const FloatMode mode = take_division_mode(d, type, approximate);
  if (type == Type::f64)
    return implement(d, rounded_lanewise<rcp_double>(d, mode), kDoubleQuotient);
  implement(d, rounded_lanewise<rcp_single>(d, mode), approximate ? kEstimate : kSingleRoutine);
}

void decode_sqrt(Decoder& d) {
  const Type type = d.take_type(kFloatTypes);
  bind_operands(d, type, 1);
  const bool approximate = type == Type::f32 && take_approx(d, type);
  const FloatMode mode = take_division_mode(d, type, approximate);
  if (type == Type::f64) return implement(d, rounded_lanewise<sqrt_double>(d, mode), kDoubleRoot);
  implement(d, rounded_lanewise<sqrt_single>(d, mode), approximate ? kEstimate : kSingleRoutine);
}

void decode_rsqrt(Decoder& d) {
  const Type type = d.take_type(kFloatTypes);
  bind_operands(d, type, 1);
  if (!d.take("approx") && !has_implicit_modifiers(d)) d.fail("expected the modifier .approx");
  if (type == Type::f32) {
    take_division_mode(d, type, true);
    implement(d, lanewise<rsqrt_single>(d), kEstimate);
  } else if (d.take("ftz")) {
    implement(d, lanewise<of_high_word<rsqrt_double>>(d), kEstimate);
  } else {
    implement(d, lanewise<rsqrt_double>(d), kDoubleRoot);
  }
}

const Opcode kRcp{"rcp", decode_rcp, "Floating point", ".f32 .f64; .approx .ftz, all roundings"};
const Opcode kSqrt{"sqrt", decode_sqrt, "Floating point", ".f32 .f64; .approx .ftz, all roundings"};
const Opcode kRsqrt{"rsqrt", decode_rsqrt, "Floating point", ".f32 .f64; .approx .ftz"};

}  // namespace

void decode_float_div(Decoder& d) {
  const Type type = d.take_type(kFloatTypes);
  bind_operands(d, type, 2);
  const bool full = take_if(d, "full", type == Type::f32);
  const bool approximate = type == Type::f32 && !full && take_approx(d, type);
  const FloatMode mode = take_division_mode(d, type, full || approximate);
  if (type == Type::f64)
    return implement(d, rounded_lanewise<div_double>(d, mode), kDoubleQuotient);
  if (approximate) return implement(d, lanewise<div_approximate>(d), kEstimate);
  implement(d, rounded_lanewise<div_single>(d, mode), full ? Cost{Pipe::sfu, 2} : kSingleRoutine);
}

}  // namespace heddle::isa
