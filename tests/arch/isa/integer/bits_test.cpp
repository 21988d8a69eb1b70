// Logic, shifts, bit fields, moves and integer comparisons, against oracles that go a bit at a
// time.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/harness/instruction.hpp"

namespace heddle::test {
namespace {

/// False outside bits 0 to 63.
bool bit(uint64_t word, int64_t index) {
  return index >= 0 && index < 64 && (word >> index & 1) != 0;
}

uint64_t from_bits(unsigned size, const std::function<bool(int64_t)>& value_of) {
  uint64_t word = 0;
  for (unsigned i = 0; i < size; ++i) word |= uint64_t{value_of(i)} << i;
  return word;
}

TEST(Logic, WorksOnWordsAndPredicates) {
  for (const unsigned n : {1, 16, 32, 64}) {
    const std::string type = n == 1 ? ".pred" : fmt::format(".b{}", n);
    const Cases cases = integer_cases(std::max(n, 16U));
    expect_instruction("and" + type + operands({n, n, n}), cases,
                       [](Inputs x) { return x.a & x.b; });
    expect_instruction("or" + type + operands({n, n, n}), cases,
                       [](Inputs x) { return x.a | x.b; });
    expect_instruction("xor" + type + operands({n, n, n}), cases,
                       [](Inputs x) { return x.a ^ x.b; });
    expect_instruction("not" + type + operands({n, n}), cases, [](Inputs x) { return ~x.a; });
    expect_instruction("mov" + type + operands({n, n}), cases, [](Inputs x) { return x.a; });
    if (n > 1)
      expect_instruction("cnot" + type + operands({n, n}), cases,
                         [](Inputs x) { return x.a == 0; });
  }
}

TEST(Logic, APredicateOperandMayBeNegated) {
  const Cases cases = integer_cases(32);
  expect_instruction("and.pred %d1, !%a1, %b1", cases, [](Inputs x) { return ~x.a & x.b; });
  expect_instruction("or.pred %d1, %a1, !%b1", cases, [](Inputs x) { return x.a | ~x.b; });
  expect_instruction("not.pred %d1, !%a1", cases, [](Inputs x) { return x.a; });
  expect_instruction("mov.pred %d1, !%a1", cases, [](Inputs x) { return ~x.a; });
  expect_instruction("mov.pred %p1, -1; xor.pred %d1, %p1, %a1", cases,
                     [](Inputs x) { return ~x.a; });
  expect_instruction("selp.b32 %d32, %a32, %b32, !%c1", cases,
                     [](Inputs x) { return x.c != 0 ? x.b : x.a; });
}

TEST(Logic, Lop3FollowsEveryTable) {
  for (unsigned table = 0; table < 256; ++table) {
    EXPECT_EQ(result_of(fmt::format("lop3.b32 %d32, %a32, %b32, %c32, {}", table),
                        {0xf0f0f0f0, 0xcccccccc, 0xaaaaaaaa}),
              table * 0x01010101);
  }
  expect_instruction(
      "lop3.and.b32 %d32|%q1, %a32, %b32, %c32, 0x80, %e1", integer_cases(32),
      [](Inputs x) { return Outputs(x.a & x.b & x.c, (x.a & x.b & x.c) != 0 && x.e != 0); });
  expect_instruction("lop3.or.b32 _|%d1, %a32, %b32, %c32, 0x40, !%e1", integer_cases(32),
                     [](Inputs x) { return (x.a & x.b & ~x.c) != 0 || x.e == 0; });
}

TEST(Shift, AnAmountPastTheWidthShiftsEverythingOut) {
  for (const IntegerType& type : integer_types({16, 32, 64})) {
    const unsigned n = type.size;
    expect_instruction(
        fmt::format("shl.b{}", n) + operands({n, n, 32}), integer_cases(n),
        [&](Inputs x) { return from_bits(n, [&](int64_t i) { return bit(x.a, i - x.b); }); });
    expect_instruction("shr." + type.name + operands({n, n, 32}), integer_cases(n), [&](Inputs x) {
      return from_bits(n,
                       [&](int64_t i) { return i + x.b < n ? bit(x.a, i + x.b) : type(x.a) < 0; });
    });
  }
}

TEST(Shift, AFunnelShiftJoinsTwoWords) {
  for (const bool clamps : {false, true}) {
    const std::string rest =
        std::string(clamps ? ".clamp" : ".wrap") + ".b32 %d32, %a32, %b32, %c32";
    const auto amount = [&](uint64_t c) { return clamps ? std::min<uint64_t>(c, 32) : c & 31; };
    expect_instruction("shf.l" + rest, integer_cases(32),
                       [&](Inputs x) { return (x.b << 32 | x.a) << amount(x.c) >> 32; });
    expect_instruction("shf.r" + rest, integer_cases(32),
                       [&](Inputs x) { return (x.b << 32 | x.a) >> amount(x.c); });
  }
}

/// The highest bit that differs from `skipped`, or -1.
int64_t highest_bit(uint64_t word, unsigned size, bool skipped) {
  int64_t index = static_cast<int64_t>(size) - 1;
  while (index >= 0 && bit(word, index) == skipped) --index;
  return index;
}

TEST(BitCount, CountsFindsAndReverses) {
  for (const IntegerType& type : integer_types({32, 64})) {
    const unsigned n = type.size;
    const Cases cases = integer_cases(n);
    const auto found = [&](Inputs x) { return highest_bit(x.a, n, type(x.a) < 0); };
    expect_instruction("bfind." + type.name + operands({32, n}), cases, found);
    expect_instruction("bfind.shiftamt." + type.name + operands({32, n}), cases,
                       [&](Inputs x) { return found(x) < 0 ? -1 : n - 1 - found(x); });
    if (type.is_signed) continue;
    expect_instruction(fmt::format("clz.b{}", n) + operands({32, n}), cases,
                       [&](Inputs x) { return n - 1 - found(x); });
    expect_instruction(fmt::format("popc.b{}", n) + operands({32, n}), cases, [](Inputs x) {
      unsigned count = 0;
      for (; x.a != 0; x.a /= 2) count += x.a % 2;
      return count;
    });
    expect_instruction(fmt::format("brev.b{}", n) + operands({n, n}), cases, [&](Inputs x) {
      return from_bits(n, [&](int64_t i) { return bit(x.a, n - 1 - i); });
    });
  }
}

TEST(BitCount, FnsFindsTheNthSetBitInEitherDirection) {
  Cases cases = integer_cases(32);
  for (Inputs& x : cases) x = {x.a, x.b % 32, x.e % 8 == 0 ? x.c : x.c % 13 - 6};
  expect_instruction("fns.b32 %d32, %a32, %b32, %c32", cases, [](Inputs x) -> uint64_t {
    const int64_t offset = static_cast<int32_t>(x.c);
    if (offset == 0) return bit(x.a, x.b) ? x.b : ~0ULL;
    std::vector<uint64_t> found;
    for (int64_t i = x.b; i >= 0 && i < 32; i += offset > 0 ? 1 : -1) {
      if (bit(x.a, i)) found.push_back(i);
    }
    return std::cmp_less_equal(std::abs(offset), found.size()) ? found[std::abs(offset) - 1]
                                                               : ~0ULL;
  });
}

TEST(BitField, ExtractsAndInsertsAnywhere) {
  for (const IntegerType& type : integer_types({32, 64})) {
    const unsigned n = type.size;
    expect_instruction(
        "bfe." + type.name + operands({n, n, 32, 32}), integer_cases(n), [&](Inputs x) {
          const int64_t start = x.b & 0xff;
          const int64_t length = x.c & 0xff;
          const bool sign =
              type.is_signed && length != 0 && bit(x.a, std::min<int64_t>(start + length, n) - 1);
          return from_bits(n, [&](int64_t i) {
            return i < length && start + i < n ? bit(x.a, start + i) : sign;
          });
        });
    expect_instruction(fmt::format("bfi.b{}", n) + operands({n, n, n, 32, 32}), integer_cases(n),
                       [&](Inputs x) {
                         const int64_t start = x.c & 0xff;
                         const int64_t end = start + (x.e & 0xff);
                         return from_bits(n, [&](int64_t i) {
                           return i >= start && i < end ? bit(x.a, i - start) : bit(x.b, i);
                         });
                       });
  }
}

TEST(BitField, AFieldPastTheTopIsZeroOrTheSign) {
  EXPECT_EQ(result_of("bfe.u32 %d32, %a32, 40, 4", {0x80000000}), 0);
  EXPECT_EQ(result_of("bfe.s32 %d32, %a32, 40, 4", {0x80000000}), 0xffffffff);
  EXPECT_EQ(result_of("bfe.s32 %d32, %a32, 40, 4", {0x7fffffff}), 0);
  EXPECT_EQ(result_of("bfe.s64 %d64, %a64, 64, 1", {1ULL << 63}), ~0ULL);
}

TEST(BitField, ExtensionsAndMasksClampOrWrapTheirAmounts) {
  for (const bool clamps : {false, true}) {
    const std::string mode = clamps ? ".clamp" : ".wrap";
    const auto amount = [&](uint64_t value) -> int64_t { return clamps ? value : value & 31; };
    expect_instruction("bmsk" + mode + ".b32 %d32, %a32, %b32", integer_cases(32), [&](Inputs x) {
      return from_bits(
          32, [&](int64_t i) { return i >= amount(x.a) && i < amount(x.a) + amount(x.b); });
    });
    for (const IntegerType& type : integer_types({32})) {
      expect_instruction(
          "szext" + mode + "." + type.name + " %d32, %a32, %b32", integer_cases(32), [&](Inputs x) {
            return from_bits(32, [&](int64_t i) {
              return i < amount(x.b) ? bit(x.a, i) : type.is_signed && bit(x.a, amount(x.b) - 1);
            });
          });
    }
  }
}

TEST(Move, PrmtPicksBytesInEveryMode) {
  const auto expect = [](const std::string& mode, unsigned (*source_of)(unsigned, unsigned)) {
    expect_instruction("prmt.b32" + mode + " %d32, %a32, %b32, %c32", integer_cases(32),
                       [&](Inputs x) {
                         return from_bits(32, [&](int64_t i) {
                           const unsigned source = source_of(i / 8, mode.empty() ? x.c : x.c & 3);
                           return bit(x.b << 32 | x.a, source % 8 * 8 + (source >= 8 ? 7 : i % 8));
                         });
                       });
  };
  expect("", [](unsigned byte, unsigned c) { return c >> (4 * byte) & 15; });
  expect(".f4e", [](unsigned byte, unsigned c) { return c + byte; });
  expect(".b4e", [](unsigned byte, unsigned c) { return (c - byte) % 8; });
  expect(".rc8", [](unsigned, unsigned c) { return c; });
  expect(".ecl", [](unsigned byte, unsigned c) { return std::max(byte, c); });
  expect(".ecr", [](unsigned byte, unsigned c) { return std::min(byte, c); });
  expect(".rc16", [](unsigned byte, unsigned c) { return c % 2 * 2 + byte % 2; });
}

TEST(Move, PacksAndUnpacksWithTheFirstElementLowest) {
  const Cases cases = integer_cases(64);
  for (const unsigned n : {8, 16, 32}) {
    expect_instruction(fmt::format("mov.b{1} %d{1}, {{%a{0}, %b{0}}}", n, 2 * n), cases,
                       [&](Inputs x) { return x.a | x.b << n; });
    expect_instruction(fmt::format("mov.b{1} {{%d{0}, %q{0}}}, %a{1}", n, 2 * n), cases,
                       [&](Inputs x) { return Outputs(x.a, x.a >> n); });
    if (n == 32) continue;
    expect_instruction(fmt::format("mov.b{1} %d{1}, {{%a{0}, %b{0}, %c{0}, %e{0}}}", n, 4 * n),
                       cases,
                       [&](Inputs x) { return x.a | x.b << n | x.c << 2 * n | x.e << 3 * n; });
    expect_instruction(fmt::format("mov.b{1} {{_, %d{0}, _, %q{0}}}, %a{1}", n, 4 * n), cases,
                       [&](Inputs x) { return Outputs(x.a >> n, x.a >> 3 * n); });
  }
  expect_instruction(
      ".reg .b128 wide; mov.b128 wide, {%a64, %b64}; mov.b128 {_, %d32, %q32, _}, wide", cases,
      [](Inputs x) { return Outputs(x.a >> 32, x.b); });
}

TEST(Move, AVectorMayBeSwappedInPlace) {
  expect_instruction("mov.v2.b32 {%d32, %q32}, {%a32, %b32}; mov.v2.b32 {%d32, %q32}, {%q32, %d32}",
                     integer_cases(32), [](Inputs x) { return Outputs(x.b, x.a); });
}

TEST(IntegerComparison, EveryOperatorRespectsTheSign) {
  const std::vector<std::tuple<std::string, std::string, bool (*)(Big, Big)>> operators = {
      {"eq", "eq", [](Big a, Big b) { return a == b; }},
      {"ne", "ne", [](Big a, Big b) { return a != b; }},
      {"lt", "lo", [](Big a, Big b) { return a < b; }},
      {"le", "ls", [](Big a, Big b) { return a <= b; }},
      {"gt", "hi", [](Big a, Big b) { return a > b; }},
      {"ge", "hs", [](Big a, Big b) { return a >= b; }}};
  for (const IntegerType& type : integer_types({16, 32, 64})) {
    const unsigned n = type.size;
    for (const auto& [name, unsigned_name, holds] : operators) {
      const auto oracle = [&, test = holds](Inputs x) {
        return test(type(x.a), type(x.b)) ? ~0ULL : 0;
      };
      expect_instruction(fmt::format("setp.{}.{}", name, type.name) + operands({1, n, n}),
                         integer_cases(n), oracle);
      expect_instruction(
          fmt::format("set.{}.u32.{}", type.is_signed ? name : unsigned_name, type.name) +
              operands({32, n, n}),
          integer_cases(n), oracle);
    }
  }
}

TEST(IntegerComparison, ABooleanOperatorAppliesToBothResults) {
  const Cases cases = integer_cases(32);
  expect_instruction("setp.lt.u32 %d1|%q1, %a32, %b32", cases,
                     [](Inputs x) { return Outputs(x.a < x.b, x.a >= x.b); });
  expect_instruction("setp.lt.and.u32 %d1|%q1, %a32, %b32, %c1", cases,
                     [](Inputs x) { return Outputs((x.a < x.b) & x.c, (x.a >= x.b) & x.c); });
  expect_instruction("setp.lt.or.u32 %d1|%q1, %a32, %b32, !%c1", cases,
                     [](Inputs x) { return Outputs((x.a < x.b) | ~x.c, (x.a >= x.b) | ~x.c); });
  expect_instruction("setp.eq.xor.b32 %d1, %a32, %b32, %c1", cases,
                     [](Inputs x) { return (x.a == x.b) ^ x.c; });
  expect_instruction("set.ne.and.f32.b32 %d32, %a32, %b32, !%c1", cases,
                     [](Inputs x) { return x.a != x.b && x.c == 0 ? 0x3f800000 : 0; });
}

TEST(Selection, CopiesTheChosenBits) {
  for (const unsigned n : {16, 32, 64}) {
    expect_instruction(fmt::format("selp.b{}", n) + operands({n, n, n, 1}), integer_cases(n),
                       [](Inputs x) { return x.c != 0 ? x.a : x.b; });
    expect_instruction(fmt::format("slct.b{}.s32", n) + operands({n, n, n, 32}), integer_cases(n),
                       [](Inputs x) { return bit(x.c, 31) ? x.b : x.a; });
  }
}

TEST(IntegerConversion, ChopsOrSaturatesAndThenFillsAWiderRegister) {
  for (const IntegerType& to : integer_types({8, 16, 32, 64})) {
    for (const IntegerType& from : integer_types({8, 16, 32, 64})) {
      const std::string types = "." + to.name + "." + from.name;
      const Cases cases = integer_cases(from.size);
      expect_instruction("cvt" + types + operands({to.size, from.size}), cases,
                         [&](Inputs x) { return from(x.a); });
      expect_instruction("cvt" + types + operands({64, 64}), cases,
                         [&](Inputs x) { return to(from(x.a)); });
      const bool always_fits =
          to.size >= from.size + (to.is_signed != from.is_signed) && to.is_signed >= from.is_signed;
      if (always_fits) continue;
      expect_instruction("cvt.sat" + types + operands({64, from.size}), cases,
                         [&](Inputs x) { return clamp_to(from(x.a), to.size, to.is_signed); });
    }
  }
}

TEST(IntegerConversion, PackSaturatesBothAndShiftsTheRestUp) {
  for (const IntegerType& to : integer_types({2, 4, 8, 16})) {
    const std::string rest = to.size == 16 ? " %d32, %a32, %b32" : ".b32 %d32, %a32, %b32, %c32";
    const auto narrow = [&](uint64_t x) {
      return extend(clamp_to(extend(x, 32, true), to.size, to.is_signed), to.size, false);
    };
    expect_instruction("cvt.pack.sat." + to.name + ".s32" + rest, integer_cases(32), [&](Inputs x) {
      return (x.c << to.size | narrow(x.a)) << to.size | narrow(x.b);
    });
  }
}

TEST(Logic, IllegalFormsAreErrors) {
  for (const char* statement :
       {"and.u32 %d32, %a32, %b32", "lop3.b32 %d32, %a32, %b32, %c32, 256",
        "setp.lt.b32 %d1, %a32, %b32", "lop3.b32 %d32, %a32, %b32, %c32, %e32",
        "setp.lo.s32 %d1, %a32, %b32", "mov.u32 %d32, {%a16, %b16}",
        "mov.b64 %d64, {%a16, %b16, %c16}", "shl.b64 %d64, %a64, %b64",
        "cvt.rn.u32.u16 %d32, %a16"}) {
    EXPECT_THAT(diagnosis_of(statement), testing::StartsWith("error")) << statement;
  }
}

}  // namespace
}  // namespace heddle::test
