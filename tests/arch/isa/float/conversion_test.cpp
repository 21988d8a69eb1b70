// Conversions that involve a float, and the approximate functions, against MPFR.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "tests/arch/isa/float/oracle.hpp"

namespace heddle::test {
namespace {

double to_integral(double value, mpfr_rnd_t rounding) {
  return kF64.round([&](auto r, auto a, auto, auto, auto) { return mpfr_rint(r, a, rounding) * 0; },
                    MPFR_RNDN, value);
}

/// Values at and beside the points where rounding to `narrow` changes, over all of its range.
Cases boundary_cases(const Format& wide, const Format& narrow) {
  Cases cases = wide.cases();
  std::mt19937_64 random(3);
  const uint64_t infinity = narrow.encoding(INFINITY);
  for (unsigned i = 0; i < 200; ++i) {
    const uint64_t below = i < 8 ? i : i < 16 ? infinity + 7 - i : random() % infinity;
    const double low = narrow.value(below);
    const double step =
        below + 1 == infinity ? low - narrow.value(below - 1) : narrow.value(below + 1) - low;
    const uint64_t tie =
        wide.encoding(wide.round((low + step / 2) * (i % 3 == 0 ? -1 : 1), MPFR_RNDZ));
    for (const uint64_t a : {tie - 1, tie, tie + 1}) cases.push_back({a, tie});
  }
  return cases;
}

/// Turns any NaN in %d into all ones but the sign.
std::string and_canonical_nan(const Format& format) {
  return fmt::format("; setp.nan.{0} %p1, %d{1}, %d{1}; @%p1 mov.b{1} %d{1}, {2}", format.name,
                     format.size(), format.encoding(NAN));
}

TEST(FloatConversion, NarrowingRoundsInEveryMode) {
  for (const Format& from : {kF16, kBf16, kF32, kF64}) {
    for (const Format& to : {kF16, kBf16, kF32, kF64}) {
      if (to.name == from.name) continue;
      const std::string rest =
          fmt::format(".{}.{}{}{}", to.name, from.name, operands({to.size(), from.size()}),
                      and_canonical_nan(to));
      if (to.size() > from.size()) {
        expect_instruction("cvt" + rest, from.cases(),
                           [&](Inputs x) { return to.encoding(from.value(x.a)); });
        continue;
      }
      for (const RoundingMode& rounding : kRoundings) {
        expect_instruction(
            "cvt" + rounding.modifier + rest, boundary_cases(from, to),
            [&](Inputs x) { return to.encoding(to.round(from.value(x.a), rounding.mpfr)); });
      }
    }
  }
}

TEST(FloatConversion, EveryHalfWidensAndNarrowsBackExactly) {
  Cases cases;
  for (uint64_t a = 0; a <= 0xffff; ++a) cases.push_back({a});
  expect_instruction("cvt.f32.f16 %d32, %a16; cvt.rn.f16.f32 %q16, %d32", cases, [](Inputs x) {
    return Outputs(kF32.encoding(kF16.value(x.a)), kF16.encoding(kF16.value(x.a)));
  });
}

TEST(FloatConversion, OnlyDoublePrecisionKeepsANansPayload) {
  EXPECT_EQ(result_of("cvt.f64.f32 %d64, %a32", {0xff800001}), 0xfff8'0000'2000'0000);
  EXPECT_EQ(result_of("cvt.rn.f32.f64 %d32, %a64", {0xfff0'0000'2000'0000}), 0xffc00001);
  EXPECT_EQ(result_of("cvt.rz.f32.f64 %d32, %a64", {0xfff0'0000'2000'0000}), 0xffc00001);
  EXPECT_EQ(result_of("cvt.rn.f16.f32 %d16, %a32", {0xff800001}), 0x7fff);
  EXPECT_EQ(result_of("cvt.rz.bf16.f32 %d16, %a32", {0xff800001}), 0x7fff);
}

TEST(FloatConversion, FtzAndSatApplyToSourceAndResult) {
  const auto single = [](Inputs x) { return kF32.value(x.a); };
  expect_instruction("cvt.sat.f32.f32 %d32, %a32", kF32.cases(),
                     [&](Inputs x) { return kF32.encoding(saturate(single(x))); });
  expect_instruction("cvt.ftz.f32.f32 %d32, %a32", kF32.cases(),
                     [&](Inputs x) { return kF32.encoding(kF32.flush(single(x))); });
  expect_instruction("cvt.ftz.sat.f64.f32 %d64, %a32", kF32.cases(),
                     [&](Inputs x) { return kF64.encoding(saturate(kF32.flush(single(x)))); });
  expect_instruction("cvt.rp.ftz.bf16.f32 %d16, %a32", kF32.cases(), [&](Inputs x) {
    return kBf16.encoding(kBf16.round(kF32.flush(single(x)), MPFR_RNDU));
  });
  expect_instruction(
      "cvt.rm.ftz.f32.f64 %d32, %a64" + and_canonical_nan(kF32), boundary_cases(kF64, kF32),
      [](Inputs x) { return kF32.encoding(kF32.flush(kF32.round(kF64.value(x.a), MPFR_RNDD))); });
  EXPECT_EQ(result_of("cvt.rpi.s32.f32 %d32, %a32", {1}), 1);
  EXPECT_EQ(result_of("cvt.rpi.ftz.s32.f32 %d32, %a32", {1}), 0);
  EXPECT_EQ(result_of("cvt.rpi.ftz.u64.f32 %d64, %a32", {1}), 0);
  EXPECT_EQ(result_of("cvt.rn.sat.f32.s32 %d32, %a32", {7}), 0x3f800000);
}

TEST(FloatConversion, IntegersRoundInEveryMode) {
  EXPECT_EQ(result_of("cvt.rz.f32.s32 %d32, %a32", {16777219}), kF32.encoding(16777218));
  for (const IntegerType& from : integer_types({8, 16, 32, 64})) {
    const Cases cases = integer_cases(from.size);
    for (const Format& to : {kF16, kBf16, kF32, kF64}) {
      for (const RoundingMode& rounding : kRoundings) {
        expect_instruction(fmt::format("cvt{}.{}.{}{}", rounding.modifier, to.name, from.name,
                                       operands({to.size(), from.size})),
                           cases, [&](Inputs x) {
                             const auto set = [&](auto r, auto, auto, auto, auto mode) {
                               return from.is_signed
                                          ? mpfr_set_si(r, static_cast<int64_t>(from(x.a)), mode)
                                          : mpfr_set_ui(r, x.a, mode);
                             };
                             return to.encoding(to.round(set, rounding.mpfr, 0));
                           });
      }
    }
  }
}

Cases with_integer_limits(const Format& format) {
  Cases cases = format.cases();
  for (const int power : {7, 8, 15, 16, 23, 31, 32, 52, 63, 64}) {
    for (const double sign : {1, -1}) {
      const uint64_t limit = format.encoding(format.round(std::ldexp(sign, power), MPFR_RNDZ));
      for (const uint64_t a : {limit - 1, limit, limit + 1}) cases.push_back({a});
    }
  }
  return cases;
}

TEST(FloatConversion, ToIntegersRoundsAndThenClamps) {
  for (const Format& from : {kF16, kBf16, kF32, kF64}) {
    const Cases cases = with_integer_limits(from);
    for (const RoundingMode& rounding : kRoundings) {
      const unsigned n = from.size();
      expect_instruction(fmt::format("cvt{}i.{}.{}{}{}", rounding.modifier, from.name, from.name,
                                     operands({n, n}), and_canonical_nan(from)),
                         cases, [&](Inputs x) {
                           return from.encoding(to_integral(from.value(x.a), rounding.mpfr));
                         });
      for (const IntegerType& to : integer_types({8, 16, 32, 64})) {
        const unsigned result_size = from.name == "bf16" ? to.size : 64;
        expect_instruction(fmt::format("cvt{}i.{}.{}{}", rounding.modifier, to.name, from.name,
                                       operands({result_size, n})),
                           cases, [&](Inputs x) {
                             const double whole = to_integral(from.value(x.a), rounding.mpfr);
                             if (std::isnan(whole))
                               return n == 64 || to.size == 64 ? to(uint64_t{1} << (to.size - 1))
                                                               : 0;
                             return clamp_to(static_cast<Big>(std::clamp(whole, -1e30, 1e30)),
                                             to.size, to.is_signed);
                           });
      }
    }
  }
}

/// A narrowing with .relu or .satfinite, to a format whose largest number is `largest`.
uint64_t limited(const Format& to, double value, mpfr_rnd_t rounding, bool relu, double largest) {
  if (relu && value <= 0) value = 0;
  return to.encoding(to.round(std::clamp(value, -largest, largest), rounding));
}

TEST(FloatConversion, ReluAndSatfiniteLimitSinglesAndPairs) {
  const Format tf32{"tf32", 8, 10};
  for (const Format& to : {kF16, kBf16, tf32}) {
    const Cases cases = boundary_cases(kF32, to);
    for (const RoundingMode& rounding : {kRoundings[0], kRoundings[1]}) {
      for (const std::string limits : {"", ".relu", ".satfinite", ".relu.satfinite"}) {
        const double largest =
            limits.ends_with(".satfinite") ? to.value(to.encoding(INFINITY) - 1) : INFINITY;
        const auto convert = [&](uint64_t a) {
          return limited(to, kF32.value(a), rounding.mpfr, limits.starts_with(".relu"), largest);
        };
        const std::string opcode = fmt::format("cvt{}{}.{}", rounding.modifier, limits, to.name);
        if (to.name == "tf32") {
          expect_instruction(opcode + ".f32 %d32, %a32", cases,
                             [&](Inputs x) { return convert(x.a) << 13; });
          continue;
        }
        expect_instruction(opcode + ".f32 %d16, %a32", cases,
                           [&](Inputs x) { return convert(x.a); });
        expect_instruction(opcode + "x2.f32 %d32, %a32, %b32", cases,
                           [&](Inputs x) { return convert(x.a) << 16 | convert(x.b); });
      }
    }
  }
  expect_instruction("cvt.rna.tf32.f32 %d32, %a32", boundary_cases(kF32, tf32), [](Inputs x) {
    return std::isnan(kF32.value(x.a)) ? x.a & 0xffffe000 : (x.a + 0x1000) & 0xffffe000;
  });
}

/// The 8-bit formats are small enough to search: `values` are the numbers in the order of their
/// codes.
uint64_t nearest_code(const std::vector<double>& values, double value, bool relu) {
  if (std::isnan(value)) return 0x7f;
  if (relu && std::signbit(value)) return 0;
  const double size = std::min(std::abs(value), values.back());
  size_t code = std::lower_bound(values.begin(), values.end(), size) - values.begin();
  if (code > 0) {
    const double middle = (values[code - 1] + values[code]) / 2;
    if (size < middle || (size == middle && code % 2 == 1)) --code;
  }
  return code | (std::signbit(value) ? 0x80 : 0);
}

TEST(FloatConversion, EightBitFormatsSaturateAndWidenExactly) {
  for (const Format& format : {Format{"e4m3", 4, 3}, Format{"e5m2", 5, 2}}) {
    std::vector<double> values(format.encoding(INFINITY));
    for (size_t code = 0; code < values.size(); ++code) values[code] = format.value(code);
    if (format.name == "e4m3") values.insert(values.end(), {256, 288, 320, 352, 384, 416, 448});
    Cases codes;
    for (uint64_t code = 0; code < 256; ++code) codes.push_back({code << 8 | (255 - code)});

    for (const bool relu : {false, true}) {
      const std::string opcode = relu ? "cvt.rn.relu" : "cvt.rn";
      const auto pair = [&](double high, double low) {
        return nearest_code(values, high, relu) << 8 | nearest_code(values, low, relu);
      };
      const auto widen = [&](uint64_t code) {
        const double value =
            std::copysign((code & 0x7f) < values.size() ? values[code & 0x7f] : format.value(code),
                          code < 128 ? 1 : -1);
        return kF16.encoding(relu && value <= 0 ? 0 : value);
      };
      expect_instruction(opcode + ".satfinite." + format.name + "x2.f32 %d16, %a32, %b32",
                         boundary_cases(kF32, format),
                         [&](Inputs x) { return pair(kF32.value(x.a), kF32.value(x.b)); });
      expect_instruction(opcode + ".satfinite." + format.name + "x2.f16x2 %d16, %a32",
                         kF16.pair_cases(),
                         [&](Inputs x) { return pair(kF16.value(x.a >> 16), kF16.value(x.a)); });
      expect_instruction(opcode + ".f16x2." + format.name + "x2 %d32, %a16", codes,
                         [&](Inputs x) { return widen(x.a >> 8) << 16 | widen(x.a & 0xff); });
    }
  }
}

TEST(FloatConversion, RefusesWhatIsIllegalOrNotModelled) {
  for (const char* statement :
       {"cvt.f32.s32 %d32, %a32", "cvt.s32.f32 %d32, %a32", "cvt.f32.f64 %d32, %a64",
        "cvt.rn.f64.f32 %d64, %a32", "cvt.rn.ftz.f64.s32 %d64, %a32",
        "cvt.rn.e4m3x2.f32 %d16, %a32, %b32", "cvt.rm.relu.f16.f32 %d16, %a32"}) {
    EXPECT_THAT(diagnosis_of(statement), testing::StartsWith("error")) << statement;
  }
  for (const char* statement :
       {"cvt.rs.f16x2.f32 %d32, %a32, %b32, %c32", "cvt.rn.satfinite.e2m1x2.f32 %d8, %a32, %b32"}) {
    EXPECT_THAT(diagnosis_of(statement), testing::StartsWith("unsupported")) << statement;
  }
}

template <int (*kFunction)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)>
int unary(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr /*b*/, mpfr_srcptr /*c*/,
          mpfr_rnd_t rounding) {
  return kFunction(result, a, rounding);
}

int reciprocal(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding) {
  return mpfr_ui_div(result, 1, a, rounding);
}

/// Unlike MPFR's own, this takes -0 to minus infinity, as the manual does.
int reciprocal_root(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding) {
  return mpfr_zero_p(a) ? reciprocal(result, a, rounding) : mpfr_rec_sqrt(result, a, rounding);
}

int quotient(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_srcptr /*c*/,
             mpfr_rnd_t rounding) {
  return mpfr_div(result, a, b, rounding);
}

/// The result must be one of the two neighbours of the exact value, or within `slack` of it. That
/// is closer than the manual asks of any of these instructions.
void expect_faithful(const std::string& opcode, const Format& format, const Computation& exactly,
                     const Cases& cases, double slack = 0) {
  const unsigned n = format.size();
  const std::string statement =
      opcode + "." + format.name +
      (opcode.starts_with("div") ? operands({n, n, n}) : operands({n, n}));
  const auto flushed = [&](double value) {
    return opcode.ends_with(".ftz") ? format.flush(value) : value;
  };
  const std::vector<Outputs> results = run_instruction(statement, cases);
  for (size_t i = 0; i < cases.size(); ++i) {
    const auto bound = [&](mpfr_rnd_t rounding) {
      return flushed(format.round(exactly, rounding, flushed(format.value(cases[i].a)),
                                  flushed(format.value(cases[i].b))));
    };
    const double low = bound(MPFR_RNDD);
    const bool is_close = results[i].d == format.encoding(low) ||
                          std::abs(format.value(results[i].d) - low) < slack ||
                          results[i].d == format.encoding(bound(MPFR_RNDU));
    ASSERT_TRUE(is_close) << fmt::format("{} of {:#x} and {:#x} gave {:#x}", statement, cases[i].a,
                                         cases[i].b, results[i].d);
  }
}

TEST(Approximation, SinglePrecisionIsWithinOneUnitInTheLastPlace) {
  Cases cases = kF32.cases();
  for (int i = -620; i < 520; ++i)
    cases.push_back({kF32.encoding(kF32.round(i / 4.003, MPFR_RNDN)), 0x40400000});
  for (const std::string ftz : {"", ".ftz"}) {
    expect_faithful("ex2.approx" + ftz, kF32, unary<mpfr_exp2>, cases);
    expect_faithful("lg2.approx" + ftz, kF32, unary<mpfr_log2>, cases);
    expect_faithful("rcp.approx" + ftz, kF32, unary<reciprocal>, cases);
    expect_faithful("sqrt.approx" + ftz, kF32, unary<mpfr_sqrt>, cases);
    expect_faithful("rsqrt.approx" + ftz, kF32, unary<reciprocal_root>, cases);
    expect_faithful("div.full" + ftz, kF32, quotient, cases);
  }
  expect_faithful("tanh.approx", kF32, unary<mpfr_tanh>, cases);
}

TEST(Approximation, SinesHoldOverAHundredTurns) {
  Cases cases = kF32.cases();
  std::erase_if(cases, [](Inputs x) {
    return std::isfinite(kF32.value(x.a)) && std::abs(kF32.value(x.a)) > 200 * std::numbers::pi;
  });
  for (int i = -400; i < 400; ++i)
    cases.push_back({kF32.encoding(kF32.round(i * std::numbers::pi / 4, MPFR_RNDN))});
  for (const std::string ftz : {"", ".ftz"}) {
    expect_faithful("sin.approx" + ftz, kF32, unary<mpfr_sin>, cases, 0x1p-40);
    expect_faithful("cos.approx" + ftz, kF32, unary<mpfr_cos>, cases, 0x1p-40);
  }
  EXPECT_EQ(result_of("sin.approx.f32 %d32, %a32", {0x80000000}), 0x80000000);
  for (const Outputs& result : run_instruction("sin.approx.f32 %d32, %a32", kF32.cases()))
    EXPECT_FALSE(std::abs(kF32.value(result.d)) > 1);
}

TEST(Approximation, AFastQuotientIsZeroForTheLargestDivisors) {
  Cases cases = kF32.cases();
  std::erase_if(cases, [](Inputs x) { return std::abs(kF32.value(x.b)) > 0x1p126; });
  expect_faithful("div.approx", kF32, quotient, cases);
  const std::string statement = "div.approx.f32 %d32, %a32, %b32";
  EXPECT_EQ(result_of(statement, {kF32.encoding(0x1p127), kF32.encoding(-0x1p127)}), 0x80000000);
  EXPECT_EQ(result_of(statement, {kF32.encoding(INFINITY), kF32.encoding(0x1p127)}), 0x7fffffff);
}

TEST(Approximation, HalvesAreWithinOneUnitInTheLastPlace) {
  expect_faithful("ex2.approx", kF16, unary<mpfr_exp2>, kF16.cases());
  expect_faithful("ex2.approx.ftz", kBf16, unary<mpfr_exp2>, kBf16.cases());
  for (const Format& half : {kF16, kBf16})
    expect_faithful("tanh.approx", half, unary<mpfr_tanh>, half.cases());
  EXPECT_EQ(result_of("ex2.approx.f16x2 %d32, %a32", {0x4200bc00}), 0x48003800);  // 3 and -1.
}

TEST(Approximation, TheGrossDoubleFormsUseOnlyTheHighWord) {
  const Format high_word{"", 11, 20};
  for (const auto& [opcode, exactly] :
       {std::pair{"rcp", &unary<reciprocal>}, std::pair{"rsqrt", &unary<reciprocal_root>}}) {
    expect_instruction(
        fmt::format("{}.approx.ftz.f64 %d64, %a64", opcode), kF64.cases(),
        [&, function = exactly](Inputs x) {
          return high_word.encoding(high_word.flush(high_word.round(
                     function, MPFR_RNDN, high_word.flush(high_word.value(x.a >> 32)))))
                 << 32;
        });
  }
  EXPECT_EQ(result_of("rsqrt.approx.f64 %d64, %a64", {kF64.encoding(0x1p-1074)}),
            kF64.encoding(0x1p537));
}

}  // namespace
}  // namespace heddle::test
