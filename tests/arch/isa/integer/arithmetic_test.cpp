// Integer arithmetic against 128-bit integers.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <heddle/bits.hpp>

#include "tests/harness/instruction.hpp"

namespace heddle::test {
namespace {

using Exactly = std::function<Big(Big, Big, Big)>;
__extension__ using UnsignedBig = unsigned __int128;

/// The operands are all of one type, and the result is `exactly` wrapped to it.
void expect_on(const IntegerType& type, const std::string& opcode, unsigned sources,
               const Exactly& exactly) {
  expect_instruction(opcode + "." + type.name + operands(std::vector(sources + 1, type.size)),
                     integer_cases(type.size),
                     [&](Inputs x) { return exactly(type(x.a), type(x.b), type(x.c)); });
}

/// The product of two 64-bit numbers may need all 128 bits.
Big product_half(const IntegerType& type, Big a, Big b, bool high) {
  return static_cast<uint64_t>(static_cast<UnsignedBig>(a) * b >> (high ? type.size : 0)) &
         low_bits(type.size);
}

const IntegerType kS32{"s32", 32, true};

TEST(IntegerArithmetic, SumsAndExtremesWrapInEveryType) {
  for (const IntegerType& type : integer_types({16, 32, 64})) {
    expect_on(type, "add", 2, [](Big a, Big b, Big) { return a + b; });
    expect_on(type, "sub", 2, [](Big a, Big b, Big) { return a - b; });
    expect_on(type, "min", 2, [](Big a, Big b, Big) { return a < b ? a : b; });
    expect_on(type, "max", 2, [](Big a, Big b, Big) { return a > b ? a : b; });
    expect_on(type, "sad", 3, [](Big a, Big b, Big c) { return c + (a < b ? b - a : a - b); });
    if (!type.is_signed) continue;
    expect_on(type, "neg", 1, [](Big a, Big, Big) { return -a; });
    expect_on(type, "abs", 1, [](Big a, Big, Big) { return a < 0 ? -a : a; });
  }
}

TEST(IntegerArithmetic, SatAndReluClamp) {
  expect_on(kS32, "add.sat", 2, [](Big a, Big b, Big) { return clamp_to(a + b, 32, true); });
  expect_on(kS32, "sub.sat", 2, [](Big a, Big b, Big) { return clamp_to(a - b, 32, true); });
  expect_on(kS32, "mad.hi.sat", 3,
            [](Big a, Big b, Big c) { return clamp_to((a * b >> 32) + c, 32, true); });
  expect_on(kS32, "min.relu", 2,
            [](Big a, Big b, Big) { return std::max<Big>(std::min(a, b), 0); });
  expect_on(kS32, "max.relu", 2, [](Big a, Big b, Big) { return std::max<Big>({a, b, 0}); });
}

TEST(IntegerArithmetic, PackedHalvesDoNotDisturbEachOther) {
  for (const IntegerType& type : integer_types({16})) {
    const auto expect = [&](const std::string& opcode, Big (*half)(Big, Big)) {
      expect_instruction(
          opcode + "." + type.name + "x2 %d32, %a32, %b32", integer_cases(32), [&](Inputs x) {
            return (half(type(x.a), type(x.b)) & 0xffff) | half(type(x.a >> 16), type(x.b >> 16))
                                                               << 16;
          });
    };
    expect("add", [](Big a, Big b) { return a + b; });
    expect("min", [](Big a, Big b) { return std::min(a, b); });
    expect("max", [](Big a, Big b) { return std::max(a, b); });
    if (!type.is_signed) continue;
    expect("min.relu", [](Big a, Big b) { return std::max<Big>(std::min(a, b), 0); });
    expect("max.relu", [](Big a, Big b) { return std::max<Big>({a, b, 0}); });
  }
}

TEST(IntegerArithmetic, ProductsGiveTheHalfThatWasAskedFor) {
  for (const IntegerType& type : integer_types({16, 32, 64})) {
    for (const bool high : {false, true}) {
      const std::string half = high ? ".hi" : ".lo";
      expect_on(type, "mul" + half, 2,
                [&](Big a, Big b, Big) { return product_half(type, a, b, high); });
      expect_on(type, "mad" + half, 3,
                [&](Big a, Big b, Big c) { return product_half(type, a, b, high) + c; });
    }
    const unsigned n = type.size;
    if (n == 64) continue;
    expect_instruction("mul.wide." + type.name + operands({2 * n, n, n}), integer_cases(n),
                       [&](Inputs x) { return type(x.a) * type(x.b); });
    expect_instruction("mad.wide." + type.name + operands({2 * n, n, n, 2 * n}), integer_cases(n),
                       [&](Inputs x) { return type(x.a) * type(x.b) + x.c; });
  }
}

TEST(IntegerArithmetic, MadHiTakesTheHighHalfBeforeItAdds) {
  EXPECT_EQ(result_of("mad.hi.u32 %d32, %a32, %b32, %c32", {0x10000, 0x10000, 5}), 6);
  EXPECT_EQ(result_of("mad.hi.u32 %d32, %a32, %b32, %c32", {0xffffffff, 1, 1}), 1);
}

TEST(IntegerArithmetic, Products24UseOnlyTheLowBits) {
  for (const IntegerType& type : integer_types({32})) {
    const auto product = [&](Big a, Big b) {
      return extend(a, 24, type.is_signed) * extend(b, 24, type.is_signed);
    };
    expect_on(type, "mul24.lo", 2, [&](Big a, Big b, Big) { return product(a, b); });
    expect_on(type, "mul24.hi", 2, [&](Big a, Big b, Big) { return product(a, b) >> 16; });
    expect_on(type, "mad24.lo", 3, [&](Big a, Big b, Big c) { return product(a, b) + c; });
    expect_on(type, "mad24.hi", 3, [&](Big a, Big b, Big c) { return (product(a, b) >> 16) + c; });
    if (!type.is_signed) continue;
    expect_on(type, "mad24.hi.sat", 3,
              [&](Big a, Big b, Big c) { return clamp_to((product(a, b) >> 16) + c, 32, true); });
  }
}

TEST(IntegerArithmetic, DotProductsExtendEachOperandByItsOwnType) {
  for (const IntegerType& left : integer_types({32})) {
    for (const IntegerType& right : integer_types({32})) {
      const auto expect = [&](const std::string& opcode, unsigned terms, unsigned first_byte) {
        expect_instruction(
            fmt::format("{}.{}.{} %d32, %a32, %b32, %c32", opcode, left.name, right.name),
            integer_cases(32), [&](Inputs x) {
              Big sum = x.c;
              for (unsigned i = 0; i < terms; ++i) {
                sum += extend(x.a >> (32 / terms * i), 32 / terms, left.is_signed) *
                       extend(x.b >> (8 * (first_byte + i)), 8, right.is_signed);
              }
              return sum;
            });
      };
      expect("dp4a", 4, 0);
      expect("dp2a.lo", 2, 0);
      expect("dp2a.hi", 2, 2);
    }
  }
}

TEST(IntegerArithmetic, DivisionTruncatesAndNeverTraps) {
  for (const IntegerType& type : integer_types({16, 32, 64})) {
    expect_on(type, "div", 2, [](Big a, Big b, Big) { return b == 0 ? -1 : a / b; });
    expect_on(type, "rem", 2, [](Big a, Big b, Big) { return b == 0 ? -1 : a % b; });
  }
}

/// Runs `statement` between an instruction that sets the carry from %e and one that reads it to %q.
void expect_link(const std::string& statement, unsigned size,
                 const std::function<Big(Inputs, Big)>& sum) {
  const bool carries_out = statement.find(".cc") != std::string::npos;
  expect_instruction(
      "selp.u32 %r2, 1, 0, %e1; add.cc.u32 %r2, %r2, -1; " + statement + "; addc.u32 %q32, 0, 0",
      integer_cases(size), [&](Inputs x) {
        const Big total = sum(x, x.e);
        return Outputs(total, carries_out ? static_cast<uint64_t>(total >> size) : x.e);
      });
}

TEST(CarryChain, EachLinkTakesAndLeavesTheRightCarry) {
  for (const IntegerType& type : integer_types({32, 64})) {
    const unsigned n = type.size;
    const std::string two = "." + type.name + operands({n, n, n});
    const std::string three = "." + type.name + operands({n, n, n, n});
    expect_link("add.cc" + two, n, [](Inputs x, Big) { return Big{x.a} + x.b; });
    for (const char* opcode : {"addc", "addc.cc"}) {
      expect_link(opcode + two, n, [](Inputs x, Big carry) { return carry + x.a + x.b; });
    }
    for (const bool high : {false, true}) {
      const std::string half = high ? ".hi" : ".lo";
      const auto mad = [&](Inputs x, Big carry) {
        return product_half(type, type(x.a), type(x.b), high) + x.c + carry;
      };
      expect_link(fmt::format("mad{}.cc{}", half, three), n,
                  [&](Inputs x, Big) { return mad(x, 0); });
      expect_link(fmt::format("madc{}{}", half, three), n, mad);
      expect_link(fmt::format("madc{}.cc{}", half, three), n, mad);
    }
  }
}

TEST(CarryChain, BorrowsRippleThroughASubtraction) {
  for (const unsigned n : {32, 64}) {
    // (a, c) - (b, e), with the borrow out of the top word in %q.
    expect_instruction(fmt::format("sub.cc.u{0} %q{0}, %c{0}, %e{0}; subc.cc.u{0} %d{0}, %a{0}, "
                                   "%b{0}; subc.u{0} %q{0}, 0, 0",
                                   n),
                       integer_cases(n), [](Inputs x) {
                         const Big high = Big{x.a} - x.b - (x.c < x.e);
                         return Outputs(high, high < 0 ? ~0ULL : 0);
                       });
  }
}

/// ptxas passes the adder's own carry from sub.cc to addc, and multi-precision libraries use that.
TEST(CarryChain, ASubtractionThatDoesNotBorrowSetsTheFlag) {
  expect_instruction("sub.cc.u32 %q32, %a32, %b32; addc.u32 %d32, 0, 0", integer_cases(32),
                     [](Inputs x) { return Outputs(x.a >= x.b, x.a - x.b); });
}

TEST(CarryChain, TheCarryIsPerThreadAndSurvivesDivergence) {
  // The lanes that do not branch overwrite their own flag, and only theirs.
  expect_instruction(R"(mad.lo.cc.u32 %q32, %a32, %b32, %c32;
                        @%e1 bra KEPT; add.cc.u32 %r2, 0, 0;
                        KEPT: madc.hi.u32 %d32, %a32, %b32, 0)",
                     integer_cases(32), [](Inputs x) {
                       const uint64_t product = x.a * x.b;
                       return Outputs((product + (x.e != 0 ? x.c : 0)) >> 32, product + x.c);
                     });
}

TEST(IntegerArithmetic, IllegalFormsAreErrors) {
  for (const char* statement :
       {"add.sat.u32 %d32, %a32, %b32", "add %d32, %a32, %b32", "mul.u32 %d32, %a32, %b32",
        "neg.u32 %d32, %a32", "mul.wide.u64 %d64, %a64, %b64",
        "mad.lo.sat.s32 %d32, %a32, %b32, %c32", "min.relu.u32 %d32, %a32, %b32",
        "mul.wide.u32 %d32, %a32, %b32", "add.b32 %d32, %a32, %b32",
        "sub.s16x2 %d32, %a32, %b32"}) {
    EXPECT_THAT(diagnosis_of(statement), testing::StartsWith("error")) << statement;
  }
}

}  // namespace
}  // namespace heddle::test
