#include "tests/arch/isa/float/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <heddle/bits.hpp>
#include <map>
#include <random>

namespace heddle::test {
namespace {

Cases make_cases(const Format& format) {
  const int digits = format.fraction_bits;
  const uint64_t sign = uint64_t{1} << (format.size() - 1);
  const uint64_t least_normal = uint64_t{1} << digits;
  const uint64_t one = format.encoding(1);
  const uint64_t infinity = format.encoding(INFINITY);
  const std::vector<uint64_t> edges = {0,
                                       sign,
                                       1,
                                       sign | (least_normal - 1),
                                       least_normal,
                                       one,
                                       sign | one,
                                       one - 1,
                                       one + 1,
                                       format.encoding(0.5),
                                       format.encoding(-2.5),
                                       infinity - 1,
                                       infinity,
                                       sign | infinity,
                                       infinity | least_normal / 2 | 1,
                                       sign | infinity | 1};
  std::mt19937_64 random(format.size() + digits);
  const auto any = [&]() -> uint64_t {
    const unsigned kind = random() % 8;
    if (kind == 0) return edges[random() % edges.size()];
    if (kind == 1) return random() & low_bits(format.size());
    const int spread = kind < 5 ? 3 : 67;
    const int exponent =
        static_cast<int>(random() % (2 * spread)) - spread + (kind == 2 ? 0 : format.bias());
    // A short fraction makes exact results and ties likely.
    const uint64_t fraction =
        random() & low_bits(digits) & ~low_bits(random() % 2 * (random() % digits));
    return (random() & sign) | uint64_t(std::clamp(exponent, 0, 2 * format.bias())) << digits |
           fraction;
  };
  Cases cases;
  for (const uint64_t a : edges) {
    for (const uint64_t b : edges) cases.push_back({a, b, any(), random()});
  }
  while (cases.size() < 1200) {
    Inputs x{any(), any(), any(), random()};
    if (cases.size() % 8 == 0)
      x.c = format.encoding(format.round(-format.value(x.a) * format.value(x.b), MPFR_RNDN));
    cases.push_back(x);
  }
  return cases;
}

}  // namespace

const Format kF16{"f16", 5, 10};
const Format kBf16{"bf16", 8, 7};
const Format kF32{"f32", 8, 23};
const Format kF64{"f64", 11, 52};

const std::vector<RoundingMode> kRoundings = {
    {".rn", MPFR_RNDN}, {".rz", MPFR_RNDZ}, {".rm", MPFR_RNDD}, {".rp", MPFR_RNDU}};

double Format::value(uint64_t encoding) const {
  const double fraction =
      std::ldexp(static_cast<double>(encoding & low_bits(fraction_bits)), -fraction_bits);
  const int exponent = static_cast<int>(encoding >> fraction_bits & low_bits(exponent_bits));
  double magnitude = exponent == 0 ? std::ldexp(fraction, 1 - bias())
                                   : std::ldexp(1 + fraction, exponent - bias());
  if (exponent == 2 * bias() + 1) magnitude = fraction == 0 ? INFINITY : NAN;
  return (encoding >> (size() - 1) & 1) != 0 ? -magnitude : magnitude;
}

uint64_t Format::encoding(double value) const {
  if (std::isnan(value)) return low_bits(size() - 1);
  const uint64_t sign = uint64_t{std::signbit(value)} << (size() - 1);
  if (std::isinf(value)) return sign | low_bits(exponent_bits) << fraction_bits;
  const bool is_normal = flush(value) != 0;
  const int exponent = is_normal ? std::ilogb(value) : 1 - bias();
  const auto digits = static_cast<uint64_t>(std::ldexp(std::abs(value), fraction_bits - exponent));
  return sign | uint64_t(is_normal ? exponent + bias() : 0) << fraction_bits |
         (digits & low_bits(fraction_bits));
}

double Format::flush(double value) const {
  return std::abs(value) < std::ldexp(1, 1 - bias()) ? std::copysign(0, value) : value;
}

double Format::round(const Computation& computation, mpfr_rnd_t rounding, double a, double b,
                     double c, bool flushes) const {
  MPFR_DECL_INIT(x, 53);
  MPFR_DECL_INIT(y, 53);
  MPFR_DECL_INIT(z, 53);
  mpfr_t result;
  mpfr_set_d(x, a, MPFR_RNDN);
  mpfr_set_d(y, b, MPFR_RNDN);
  mpfr_set_d(z, c, MPFR_RNDN);
  mpfr_init2(result, fraction_bits + 1);
  int inexact = computation(result, x, y, z, rounding);
  if (flushes && mpfr_regular_p(result) && mpfr_get_exp(result) < 2 - bias()) {
    inexact = mpfr_mul_ui(result, result, 0, rounding);
  }

  // MPFR's significands lie below 1, so its exponents are one above IEEE's.
  const mpfr_exp_t emin = mpfr_get_emin();
  const mpfr_exp_t emax = mpfr_get_emax();
  mpfr_set_emin(2 - bias() - fraction_bits);
  mpfr_set_emax(bias() + 1);
  mpfr_subnormalize(result, mpfr_check_range(result, inexact, rounding), rounding);
  mpfr_set_emin(emin);
  mpfr_set_emax(emax);
  const double rounded = mpfr_get_d(result, MPFR_RNDN);
  mpfr_clear(result);
  return rounded;
}

double Format::round(double value, mpfr_rnd_t rounding) const {
  return round([](auto r, auto a, auto, auto, auto mode) { return mpfr_set(r, a, mode); }, rounding,
               value);
}

const Cases& Format::cases() const {
  static std::map<std::string, Cases> made;
  if (!made.contains(name)) made[name] = make_cases(*this);
  return made[name];
}

Cases Format::pair_cases() const {
  Cases pairs = cases();
  for (size_t i = 0; i < pairs.size(); ++i) {
    const Inputs& high = cases()[pairs.size() - 1 - i];
    pairs[i] = {pairs[i].a | high.a << size(), pairs[i].b | high.b << size(),
                pairs[i].c | high.c << size(), high.e};
  }
  return pairs;
}

double saturate(double value) { return std::isnan(value) || value <= 0 ? 0 : std::min(value, 1.0); }

Oracle on_pairs(unsigned size, const Oracle& single) {
  return [=](Inputs x) {
    const uint64_t mask = low_bits(size);
    return (single({x.a & mask, x.b & mask, x.c & mask, x.e}).d & mask) |
           single({x.a >> size, x.b >> size, x.c >> size, x.e}).d << size;
  };
}

}  // namespace heddle::test
