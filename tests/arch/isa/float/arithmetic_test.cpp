// Floating-point arithmetic and comparisons, against MPFR.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cfenv>
#include <cmath>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "tests/arch/isa/float/oracle.hpp"
#include "tests/harness/gpu.hpp"

namespace heddle::test {
namespace {

struct Arithmetic {
  std::string opcode;
  unsigned sources;
  Computation exactly;
};

const Arithmetic kAdd{"add", 2,
                      [](auto r, auto a, auto b, auto, auto m) { return mpfr_add(r, a, b, m); }};
const Arithmetic kSub{"sub", 2,
                      [](auto r, auto a, auto b, auto, auto m) { return mpfr_sub(r, a, b, m); }};
const Arithmetic kMul{"mul", 2,
                      [](auto r, auto a, auto b, auto, auto m) { return mpfr_mul(r, a, b, m); }};
const Arithmetic kDiv{"div", 2,
                      [](auto r, auto a, auto b, auto, auto m) { return mpfr_div(r, a, b, m); }};
const Arithmetic kRcp{"rcp", 1,
                      [](auto r, auto a, auto, auto, auto m) { return mpfr_ui_div(r, 1, a, m); }};
const Arithmetic kSqrt{"sqrt", 1,
                       [](auto r, auto a, auto, auto, auto m) { return mpfr_sqrt(r, a, m); }};
const Arithmetic kNeg{"neg", 1,
                      [](auto r, auto a, auto, auto, auto m) { return mpfr_neg(r, a, m); }};
const Arithmetic kAbs{"abs", 1,
                      [](auto r, auto a, auto, auto, auto m) { return mpfr_abs(r, a, m); }};
const Arithmetic kMin{"min", 2,
                      [](auto r, auto a, auto b, auto, auto m) { return mpfr_min(r, a, b, m); }};
const Arithmetic kMax{"max", 2,
                      [](auto r, auto a, auto b, auto, auto m) { return mpfr_max(r, a, b, m); }};
const Arithmetic kFma{"fma", 3, mpfr_fma};
const Arithmetic kMad{"mad", 3, mpfr_fma};

const RoundingMode kUnstated{"", MPFR_RNDN};

bool has(const std::string& modifiers, const char* modifier) {
  return modifiers.find(modifier) != std::string::npos;
}

Oracle oracle_for(const Arithmetic& op, const Format& format, mpfr_rnd_t rounding,
                  const std::string& modifiers) {
  return [=, ftz = has(modifiers, ".ftz"), sat = has(modifiers, ".sat"),
          relu = has(modifiers, ".relu"), xorsign = has(modifiers, ".xorsign"),
          keeps_nan = has(modifiers, ".NaN")](Inputs x) {
    const auto flushed = [&](double value) { return ftz ? format.flush(value) : value; };
    const double a = flushed(format.value(x.a));
    const double b = flushed(format.value(x.b));
    double result = xorsign
                        ? format.round(op.exactly, rounding, std::abs(a), std::abs(b), 0, ftz)
                        : format.round(op.exactly, rounding, a, b, flushed(format.value(x.c)), ftz);
    if (xorsign && std::signbit(a) != std::signbit(b)) result = -result;
    if (keeps_nan && (std::isnan(a) || std::isnan(b))) result = NAN;
    if (relu && result <= 0) result = 0;
    return format.encoding(sat ? saturate(result) : result);
  };
}

/// Checks the scalar form and, if `also_pairs`, the x2 form.
void expect_arithmetic(const Arithmetic& op, const Format& format, const RoundingMode& rounding,
                       const std::string& modifiers = "", bool also_pairs = false) {
  const unsigned n = format.size();
  const std::string opcode = op.opcode + rounding.modifier + modifiers + "." + format.name;
  const Oracle oracle = oracle_for(op, format, rounding.mpfr, modifiers);
  // Which NaN double precision gives is tested apart.
  const std::string tail =
      n == 64 ? "; testp.notanumber.f64 %p1, %d64; @%p1 mov.b64 %d64, 0x7fffffffffffffff" : "";
  expect_instruction(opcode + operands(std::vector(op.sources + 1, n)) + tail, format.cases(),
                     oracle);
  if (!also_pairs) return;
  expect_instruction(opcode + "x2" + operands(std::vector(op.sources + 1, 2 * n)),
                     format.pair_cases(), on_pairs(n, oracle));
}

TEST(FloatArithmetic, SinglePrecisionRoundsInEveryMode) {
  for (const RoundingMode& rounding : kRoundings) {
    for (const char* ftz : {"", ".ftz"}) {
      for (const Arithmetic& op : {kAdd, kSub, kMul, kFma})
        expect_arithmetic(op, kF32, rounding, ftz, true);
      for (const Arithmetic& op : {kMad, kDiv, kRcp, kSqrt})
        expect_arithmetic(op, kF32, rounding, ftz);
    }
  }
}

TEST(FloatArithmetic, FtzLeavesWhatHugeTermsCancelTo) {
  // -1.5 * 2^127 + 2^127 = -2^126
  EXPECT_EQ(
      result_of("fma.rz.ftz.f32 %d32, %a32, %b32, %c32", {0x7f400000, 0xbf800000, 0x7f000000}),
      0xfe800000);
}

TEST(FloatArithmetic, SatClampsAfterRounding) {
  for (const RoundingMode& rounding : kRoundings) {
    for (const char* modifiers : {".sat", ".ftz.sat"}) {
      for (const Arithmetic& op : {kAdd, kSub, kMul, kFma})
        expect_arithmetic(op, kF32, rounding, modifiers);
    }
  }
}

TEST(FloatArithmetic, DoublePrecisionRoundsInEveryMode) {
  for (const RoundingMode& rounding : kRoundings) {
    for (const Arithmetic& op : {kAdd, kSub, kMul, kFma, kMad, kDiv, kRcp, kSqrt})
      expect_arithmetic(op, kF64, rounding);
  }
}

TEST(FloatArithmetic, HalfPrecisionRoundsOnce) {
  for (const Arithmetic& op : {kAdd, kSub, kMul, kFma}) {
    for (const char* modifiers : {"", ".ftz", ".sat", ".ftz.sat"})
      expect_arithmetic(op, kF16, kRoundings[0], modifiers, true);
    expect_arithmetic(op, kBf16, kRoundings[0], "", true);
  }
  for (const char* modifiers : {".relu", ".ftz.relu"})
    expect_arithmetic(kFma, kF16, kRoundings[0], modifiers, true);
  expect_arithmetic(kFma, kBf16, kRoundings[0], ".relu", true);
}

TEST(FloatArithmetic, ATinyAddendBreaksATieInAFusedSum) {
  // 1.5 (1 + ulp) lies halfway between 1.5 + ulp and 1.5 + 2 ulp, of which the second is even.
  const std::string bf16 = "fma.rn.bf16 %d16, %a16, %b16, %c16";
  EXPECT_EQ(result_of(bf16, {0x3fc0, 0x3f81, 0}), 0x3fc2);
  EXPECT_EQ(result_of(bf16, {0x3fc0, 0x3f81, 0x8001}), 0x3fc1);
  const std::string f16 = "fma.rn.f16 %d16, %a16, %b16, %c16";
  EXPECT_EQ(result_of(f16, {0x6e00, 0x3c01, 0}), 0x6e02);
  EXPECT_EQ(result_of(f16, {0x6e00, 0x3c01, 0x8001}), 0x6e01);
}

TEST(FloatArithmetic, MixedPrecisionWidensItsHalvesFirst) {
  for (const Format& half : {kF16, kBf16}) {
    Cases cases = half.cases();
    for (size_t i = 0; i < cases.size(); ++i) cases[i].c = kF32.cases()[i].c;
    for (const RoundingMode& rounding : kRoundings) {
      const std::string types = rounding.modifier + ".f32." + half.name;
      expect_instruction("fma" + types + " %d32, %a16, %b16, %c32", cases, [&](Inputs x) {
        return kF32.encoding(
            kF32.round(mpfr_fma, rounding.mpfr, half.value(x.a), half.value(x.b), kF32.value(x.c)));
      });
      expect_instruction("sub.sat" + types + " %d32, %a16, %c32", cases, [&](Inputs x) {
        return kF32.encoding(
            saturate(kF32.round(kSub.exactly, rounding.mpfr, half.value(x.a), kF32.value(x.c))));
      });
    }
  }
}

TEST(FloatArithmetic, SignsAndExtremesHoldInEveryFormat) {
  for (const Format& format : {kF16, kBf16, kF32, kF64}) {
    const bool has_pairs = format.size() == 16;
    std::vector<std::string> flushes = {""};
    if (format.name == "f16" || format.name == "f32") flushes.emplace_back(".ftz");
    for (const std::string& ftz : flushes) {
      for (const Arithmetic& op : {kNeg, kAbs, kMin, kMax})
        expect_arithmetic(op, format, kUnstated, ftz, has_pairs);
      if (format.size() == 64) continue;
      for (const char* more : {".NaN", ".xorsign.abs", ".NaN.xorsign.abs"}) {
        for (const Arithmetic& op : {kMin, kMax})
          expect_arithmetic(op, format, kUnstated, ftz + more, has_pairs);
      }
    }
  }
}

TEST(FloatArithmetic, MinAndMaxTakeThreeInputs) {
  for (const Arithmetic& op : {kMin, kMax}) {
    for (const std::string modifiers : {"", ".ftz", ".NaN", ".abs"}) {
      const Oracle of_two = oracle_for(op, kF32, MPFR_RNDN, modifiers);
      const uint64_t kept = modifiers == ".abs" ? 0x7fffffff : 0xffffffff;
      expect_instruction(
          op.opcode + modifiers + ".f32 %d32, %a32, %b32, %c32", kF32.cases(),
          [&](Inputs x) { return of_two({of_two({x.a & kept, x.b & kept}).d, x.c & kept}); });
    }
  }
}

TEST(FloatArithmetic, DoublePrecisionKeepsANansPayload) {
  constexpr uint64_t kSignalling = 0xfff0'0000'0000'1234;
  constexpr uint64_t kQuietened = 0xfff8'0000'0000'1234;
  constexpr uint64_t kOne = 0x3ff0'0000'0000'0000;
  for (const std::string opcode : {"add", "sub", "mul", "div.rn"}) {
    EXPECT_EQ(result_of(opcode + ".f64 %d64, %a64, %b64", {kSignalling, kOne}), kQuietened);
    EXPECT_EQ(result_of(opcode + ".f64 %d64, %a64, %b64", {kOne, kSignalling}), kQuietened);
  }
  EXPECT_EQ(result_of("fma.rn.f64 %d64, %a64, %b64, %c64", {kOne, kOne, kSignalling}), kQuietened);
  EXPECT_EQ(result_of("abs.f64 %d64, %a64", {kQuietened}), kQuietened);
  EXPECT_EQ(result_of("div.rn.f64 %d64, %a64, %b64", {0, 0}), 0xfff8'0000'0000'0000);
}

TEST(FloatArithmetic, CopysignAndTestpLookOnlyAtTheBits) {
  for (const Format& format : {kF32, kF64}) {
    const unsigned n = format.size();
    const uint64_t sign = uint64_t{1} << (n - 1);
    expect_instruction("copysign." + format.name + operands({n, n, n}), format.cases(),
                       [&](Inputs x) { return (x.a & sign) | (x.b & ~sign); });
    const auto expect = [&](const std::string& property, const std::function<bool(double)>& holds) {
      expect_instruction("testp." + property + "." + format.name + operands({1, n}), format.cases(),
                         [&](Inputs x) { return holds(format.value(x.a)); });
    };
    expect("finite", [](double v) { return std::abs(v) < INFINITY; });
    expect("infinite", [](double v) { return std::abs(v) == INFINITY; });
    expect("number", [](double v) { return std::abs(v) <= INFINITY; });
    expect("notanumber", [](double v) { return !(std::abs(v) <= INFINITY); });
    expect("normal", [&](double v) { return std::abs(v) < INFINITY && format.flush(v) == v; });
    expect("subnormal", [&](double v) { return v != 0 && format.flush(v) == 0; });
  }
}

const std::vector<std::pair<std::string, bool (*)(double, double)>> kComparisons = {
    {"eq", [](double a, double b) { return a == b; }},
    {"ne", [](double a, double b) { return a < b || a > b; }},
    {"lt", [](double a, double b) { return a < b; }},
    {"le", [](double a, double b) { return a <= b; }},
    {"gt", [](double a, double b) { return a > b; }},
    {"ge", [](double a, double b) { return a >= b; }},
    {"equ", [](double a, double b) { return !(a < b) && !(a > b); }},
    {"neu", [](double a, double b) { return a != b; }},
    {"ltu", [](double a, double b) { return !(a >= b); }},
    {"leu", [](double a, double b) { return !(a > b); }},
    {"gtu", [](double a, double b) { return !(a <= b); }},
    {"geu", [](double a, double b) { return !(a < b); }},
    {"num", [](double a, double b) { return a < b || a >= b; }},
    {"nan", [](double a, double b) { return std::isunordered(a, b); }}};

TEST(FloatComparison, EveryOperatorTreatsNanAsItsNameSays) {
  for (const Format& format : {kF16, kBf16, kF32, kF64}) {
    const unsigned n = format.size();
    for (const auto& [name, holds] : kComparisons) {
      const std::string rest = fmt::format(".{}.{}{}", name, format.name, operands({1, n, n}));
      expect_instruction("setp" + rest, format.cases(), [&, test = holds](Inputs x) {
        return test(format.value(x.a), format.value(x.b));
      });
      if (format.name != "f16" && format.name != "f32") continue;
      expect_instruction("setp.ftz" + rest, format.cases(), [&, test = holds](Inputs x) {
        return test(format.flush(format.value(x.a)), format.flush(format.value(x.b)));
      });
    }
  }
}

TEST(FloatComparison, HalvesAreComparedSinglyOrInPairs) {
  for (const Format& half : {kF16, kBf16}) {
    const auto less = [&](uint64_t a, uint64_t b) { return half.value(a) < half.value(b); };
    const Oracle as_float = [&](Inputs x) { return half.encoding(less(x.a, x.b)); };
    const Oracle as_mask = [&](Inputs x) { return less(x.a, x.b) ? ~0ULL : 0; };
    const auto named = [&](const char* statement) {
      return fmt::format(fmt::runtime(statement), half.name);
    };
    expect_instruction(named("set.lt.{0}.{0} %d16, %a16, %b16"), half.cases(), as_float);
    expect_instruction(named("set.lt.u16.{0} %d16, %a16, %b16"), half.cases(), as_mask);
    expect_instruction(named("set.lt.s32.{0} %d32, %a16, %b16"), half.cases(), as_mask);
    expect_instruction(named("set.lt.{0}x2.{0}x2 %d32, %a32, %b32"), half.pair_cases(),
                       on_pairs(16, as_float));
    expect_instruction(named("set.lt.u32.{0}x2 %d32, %a32, %b32"), half.pair_cases(),
                       on_pairs(16, as_mask));
    expect_instruction(named("setp.lt.{0}x2 %d1, %a32, %b32"), half.pair_cases(), as_mask);
    expect_instruction(
        named("setp.lt.xor.{0}x2 %d1|%q1, %a32, %b32, %e1"), half.pair_cases(),
        [&](Inputs x) { return Outputs(less(x.a, x.b) ^ x.e, less(x.a >> 16, x.b >> 16) ^ x.e); });
  }
}

TEST(FloatComparison, SlctTakesTheFirstValueForZeroAndTheSecondForNan) {
  expect_instruction("slct.b32.f32 %d32, %b32, %c32, %a32", kF32.cases(),
                     [](Inputs x) { return kF32.value(x.a) >= 0 ? x.b : x.c; });
  expect_instruction("slct.ftz.b32.f32 %d32, %b32, %c32, %a32", kF32.cases(),
                     [](Inputs x) { return kF32.flush(kF32.value(x.a)) >= 0 ? x.b : x.c; });
}

TEST(FloatEnvironment, TheHostsModesNeitherMatterNorChange) {
  std::fenv_t original;
  std::fegetenv(&original);
  std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
  constexpr unsigned kFlushBits = 0x8040;  // What linking with -ffast-math sets.
  _mm_setcsr(_mm_getcsr() | kFlushBits);
#endif
  const uint64_t sum =
      result_of("add.rz.f32 %q32, %a32, %b32; add.f32 %d32, %a32, %b32", {0x3f800000, 0x30000000});
  const uint64_t subnormal = result_of("add.f32 %d32, %a32, %b32", {1, 2});
  const int left = std::fegetround();
  std::fesetenv(&original);
  EXPECT_EQ(sum, 0x3f800000);
  EXPECT_EQ(subnormal, 3);
  EXPECT_EQ(left, FE_UPWARD);
}

/// Runs a statement on %f1, %f2 and %f3 in a module of an old version, and gives %f0.
float run_old(const std::string& header, const std::string& statement,
              const std::vector<float>& inputs) {
  DeviceOptions options;
  options.address_bits = 32;
  TestGpu gpu({}, options);
  const Address data = gpu.upload(inputs);
  gpu.run(header + R"(
      .entry k(.param .u32 data) {
        .reg .u32 %r; .reg .f32 %f<4>;
        ld.param.u32 %r, [data];
        ld.global.f32 %f1, [%r]; ld.global.f32 %f2, [%r+4]; ld.global.f32 %f3, [%r+8];)" +
              statement + "; st.global.f32 [%r], %f0; exit; }",
          {.grid = {1}, .block = {1}}, {data});
  return gpu.download<float>(data, 1)[0];
}

TEST(OldPtx, ModifiersWereUnderstoodAndSubnormalsFlushed) {
  const std::string v13 = ".version 1.3\n.target sm_13\n";
  const std::string v14 = ".version 1.4\n.target sm_13\n";
  EXPECT_EQ(run_old(v13, "div.f32 %f0, %f1, %f2", {3, 4, 0}), 0.75F);
  EXPECT_EQ(run_old(v13, "sqrt.f32 %f0, %f1", {9, 0, 0}), 3);
  EXPECT_EQ(run_old(v13, "rsqrt.f32 %f0, %f1", {4, 0, 0}), 0.5F);
  EXPECT_EQ(run_old(v13, "ex2.f32 %f0, %f1", {5, 0, 0}), 32);
  EXPECT_EQ(run_old(v14, "mad.f32 %f0, %f1, %f2, %f3", {2, 3, 4}), 10);
  EXPECT_EQ(run_old(v14, "add.f32 %f0, %f1, %f2", {0x1p-140F, 0x1p-140F, 0}), 0);
  EXPECT_EQ(
      run_old(".version 2.3\n.target sm_20\n", "add.f32 %f0, %f1, %f2", {0x1p-140F, 0x1p-140F, 0}),
      0x1p-139F);
}

TEST(FloatArithmetic, RefusesWhatIsIllegalOrNotModelled) {
  for (const char* statement : {"fma.f32 %d32, %a32, %b32, %c32", "div.f32 %d32, %a32, %b32",
                                "add.ftz.f64 %d64, %a64, %b64", "add.rz.f16 %d16, %a16, %b16",
                                "add.sat.bf16 %d16, %a16, %b16", "min.abs.f32 %d32, %a32, %b32",
                                "sin.f32 %d32, %a32", "sqrt.approx.f64 %d64, %a64"}) {
    EXPECT_THAT(diagnosis_of(statement), testing::StartsWith("error")) << statement;
  }
  EXPECT_THAT(diagnosis_of("fma.rn.oob.f16 %d16, %a16, %b16, %c16"),
              testing::StartsWith("unsupported"));
}

}  // namespace
}  // namespace heddle::test
