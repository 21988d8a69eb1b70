// sin, cos, ex2, lg2 and tanh. Each is a power series in double precision, far more exact than the
// hardware's estimate. The host's library is not used, since its last bits vary between hosts.
#include <numbers>

#include "arch/isa/float/modifiers.hpp"

namespace heddle::isa {
namespace {

/// The sum of kCoefficient(i) x^i over the first terms, by Horner's rule.
template <size_t kTerms, double (*kCoefficient)(size_t)>
double series(double x) {
  static constexpr auto kTable = [] {
    std::array<double, kTerms> table{};
    for (size_t i = 0; i < kTerms; ++i) table[i] = kCoefficient(kTerms - 1 - i);
    return table;
  }();
  double sum = 0;
  unrolled<kTerms>([&](size_t i) { sum = sum * x + kTable[i]; });
  return sum;
}

constexpr double exp_term(size_t i) { return i == 0 ? 1 : exp_term(i - 1) / i; }
constexpr double sinh_term(size_t i) { return exp_term(2 * i + 1); }
constexpr double atanh_term(size_t i) { return 1.0 / (2 * i + 1); }

/// Adding this rounds a number of magnitude below 2^51 to an integer, held in the sum's low bits.
constexpr double kIntegerShifter = 0x1.8p52;

double power_of_two(double x) {
  const double shifted = x + kIntegerShifter;
  const auto scale = std::bit_cast<double>((std::bit_cast<uint64_t>(shifted) + 1023) << 52);
  return scale * series<10, exp_term>((x - (shifted - kIntegerShifter)) * std::numbers::ln2);
}

float limit(float a, float bound) {
  return choose(std::abs(a) > bound, std::copysign(bound, a), a);
}

float ex2(float a) { return static_cast<float>(power_of_two(limit(a, 200))); }

float lg2(float a) {
  // Split a into 2^exponent times a number between the square roots of a half and of two.
  const bool is_tiny = a < std::numeric_limits<float>::min();
  const auto word = std::bit_cast<Word>(a * choose(is_tiny, 0x1p24F, 1.0F));
  const int32_t exponent = static_cast<int32_t>(word - std::bit_cast<Word>(0.70710678F)) >> 23;
  const double rest = std::bit_cast<float>(word - (static_cast<Word>(exponent) << 23));
  const double ratio = (rest - 1) / (rest + 1);
  const double fraction = 2 * std::numbers::log2e * ratio * series<7, atanh_term>(ratio * ratio);
  const auto result = static_cast<float>(exponent - choose(is_tiny, 24, 0) + fraction);
  const float special = choose(a == 0, -INFINITY, choose(a > 0, a, NAN));
  return choose(a > 0, choose(a < INFINITY, result, special), special);
}

/// The sine of an angle in turns.
float sine_of_turns(double turns) {
  const double whole =
      choose(std::abs(turns) < 0x1p51, turns + kIntegerShifter - kIntegerShifter, turns);
  const double angle = 2 * std::numbers::pi * (turns - whole);
  return static_cast<float>(angle * series<13, sinh_term>(-angle * angle));
}

constexpr double kTurnsPerRadian = std::numbers::inv_pi / 2;

float sin(float a) { return sine_of_turns(a * kTurnsPerRadian); }
float cos(float a) { return sine_of_turns(a * kTurnsPerRadian + 0.25); }

float tanh(float a) {
  const double growth = power_of_two(2 * std::numbers::log2e * limit(a, 20));
  return choose(std::abs(a) < 0x1p-13F, a, static_cast<float>((growth - 1) / (growth + 1)));
}

using Function = float (*)(float);

template <Function kFunction>
float single(FloatMode mode, float a) {
  return mode.output(kFunction(mode.input(a)));
}

template <Function kFunction, class T>
Word half(FloatMode mode, T a) {
  return mode.output<T>(kFunction(mode.input(a).value())).bits;
}

template <Function kFunction, class T>
Word half_pair(FloatMode mode, Word a) {
  return half<kFunction>(mode, T::low(a)) | half<kFunction>(mode, T::high(a)) << 16;
}

Type bind_function(Decoder& d, TypeSet types) {
  if (!d.take("approx") && !has_implicit_modifiers(d)) d.fail("expected the modifier .approx");
  const Type type = d.take_type(types);
  bind_operands(d, type, 1);
  return type;
}

template <Function kFunction>
void decode_single(Decoder& d) {
  set_mode(d, FloatMode{.ftz = take_ftz(d, bind_function(d, {Type::f32}))});
  implement(d, lanewise<single<kFunction>>(d), {Pipe::sfu});
}

template <Function kFunction>
void implement_any_precision(Decoder& d, Type type, bool ftz) {
  set_mode(d, FloatMode{.ftz = ftz});
  if (type == Type::f32) return implement(d, lanewise<single<kFunction>>(d), {Pipe::sfu});
  implement(d,
            by_half_format(type, [&]<class T>(T) { return lanewise<half_pair<kFunction, T>>(d); }),
            {Pipe::sfu, static_cast<uint16_t>(bits(type) / 16)});
}

void decode_ex2(Decoder& d) {
  const Type type = bind_function(d, kHalfTypes | TypeSet{Type::f32});
  if (is_bfloat(type)) d.require_one_of({"ftz"});
  implement_any_precision<ex2>(d, type,
                               is_bfloat(type) || (type == Type::f32 && take_ftz(d, type)));
}

void decode_tanh(Decoder& d) {
  implement_any_precision<tanh>(d, bind_function(d, kHalfTypes | TypeSet{Type::f32}), false);
}

constexpr std::string_view kFamily = "Floating point";
const Opcode kSin{"sin", decode_single<sin>, kFamily, ".f32; .approx .ftz"};
const Opcode kCos{"cos", decode_single<cos>, kFamily, ".f32; .approx .ftz"};
const Opcode kLg2{"lg2", decode_single<lg2>, kFamily, ".f32; .approx .ftz"};
const Opcode kEx2{"ex2", decode_ex2, kFamily, ".f32, 16-bit floats and their pairs; .approx .ftz"};
const Opcode kTanh{"tanh", decode_tanh, kFamily, ".f32, 16-bit floats and their pairs; .approx"};

}  // namespace
}  // namespace heddle::isa
