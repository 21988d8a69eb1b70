// The video instructions, in seeded random forms, against the stages that the manual lists.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "tests/harness/instruction.hpp"

namespace heddle::test {
namespace {

struct Primary {
  std::string opcode;
  std::string modifier;
  Big (*of)(Big, Big);

  bool compares() const { return opcode == "vset"; }
};

const std::vector<Primary> kCommon = {
    {"vadd", "", [](Big a, Big b) { return a + b; }},
    {"vsub", "", [](Big a, Big b) { return a - b; }},
    {"vabsdiff", "", [](Big a, Big b) { return a > b ? a - b : b - a; }},
    {"vmin", "", [](Big a, Big b) { return a < b ? a : b; }},
    {"vmax", "", [](Big a, Big b) { return a > b ? a : b; }},
    {"vset", ".eq", [](Big a, Big b) -> Big { return a == b; }},
    {"vset", ".ne", [](Big a, Big b) -> Big { return a != b; }},
    {"vset", ".lt", [](Big a, Big b) -> Big { return a < b; }},
    {"vset", ".le", [](Big a, Big b) -> Big { return a <= b; }},
    {"vset", ".gt", [](Big a, Big b) -> Big { return a > b; }},
    {"vset", ".ge", [](Big a, Big b) -> Big { return a >= b; }},
};

const std::vector<Primary> kShifts = {
    {"vshl", ".clamp", [](Big a, Big b) { return extend(a << std::min<Big>(b, 32), 34, true); }},
    {"vshl", ".wrap", [](Big a, Big b) { return extend(a << (b & 31), 34, true); }},
    {"vshr", ".clamp", [](Big a, Big b) { return a >> std::min<Big>(b, 32); }},
    {"vshr", ".wrap", [](Big a, Big b) { return a >> (b & 31); }},
};

/// Rounds halves away from zero.
const Primary kAverage{"vavrg", "", [](Big a, Big b) { return (a + b) / 2 + (a + b) % 2; }};

struct Selector {
  std::string text;
  unsigned first;
  unsigned size;

  Big of(uint64_t word, bool is_signed) const { return extend(word >> first, size, is_signed); }
  uint64_t merge(uint64_t word, Big value) const {
    return word + ((extend(value, size, false) - of(word, false)) << first);
  }
};

const std::vector<Selector> kSelectors = {{"", 0, 32},    {"", 0, 32},    {".b0", 0, 8},
                                          {".b1", 8, 8},  {".b2", 16, 8}, {".b3", 24, 8},
                                          {".h0", 0, 16}, {".h1", 16, 16}};

class Video : public testing::Test {
 protected:
  bool coin() { return random_() % 2 == 0; }
  unsigned below(unsigned limit) { return random_() % limit; }
  const Selector& selector() { return kSelectors[below(kSelectors.size())]; }
  static std::string type(bool is_signed) { return is_signed ? ".s32" : ".u32"; }

  void expect_scalar(const Primary& op, bool b_may_be_signed) {
    const bool d_signed = !op.compares() && coin();
    const bool a_signed = coin();
    const bool b_signed = b_may_be_signed && coin();
    const bool sat = !op.compares() && coin();
    const std::string secondary = std::array{"", "", "", ".add", ".min", ".max"}[below(6)];
    const Selector& d = secondary.empty() ? selector() : kSelectors[0];
    const Selector& a = selector();
    const Selector& b = selector();
    const std::string statement = fmt::format(
        "{}{}{}{}{}{}{} %d32{}, %a32{}, %b32{}{}", op.opcode, op.compares() ? "" : type(d_signed),
        type(a_signed), type(b_signed), sat ? ".sat" : "", op.modifier, secondary, d.text, a.text,
        b.text, secondary.empty() && d.text.empty() ? "" : ", %c32");
    expect_instruction(statement, cases_, [&](Inputs x) -> uint64_t {
      Big result = op.of(a.of(x.a, a_signed), b.of(x.b, b_signed));
      if (sat) result = clamp_to(result, d.size, d_signed);
      const Big c = extend(x.c, 32, d_signed);
      if (secondary == ".add") return result + c;
      if (secondary == ".min") return std::min(result, c);
      if (secondary == ".max") return std::max(result, c);
      return d.merge(x.c, result);
    });
  }

  void expect_simd(const Primary& op, unsigned count, bool has_selectors) {
    const unsigned size = 32 / count;
    const bool d_signed = !op.compares() && coin();
    const std::array is_signed{coin(), coin()};
    const bool adds = coin();
    const bool sat = !adds && !op.compares() && coin();
    const unsigned mask = has_selectors ? 1 + below((1U << count) - 1) : (1U << count) - 1;
    std::array<std::array<unsigned, 4>, 2> picks{};
    std::array<std::string, 3> texts;
    for (unsigned i = count; i-- > 0;) {
      for (unsigned side = 0; side < 2; ++side) {
        picks[side][i] = has_selectors ? below(2 * count) : side * count + i;
        texts[side] += std::to_string(picks[side][i]);
      }
      if ((mask >> i & 1) != 0) texts[2] += std::to_string(i);
    }
    for (std::string& text : texts)
      text = has_selectors ? fmt::format(".{}{}", count == 2 ? 'h' : 'b', text) : "";
    const std::string statement = fmt::format(
        "{}{}{}{}{}{}{}{} %d32{}, %a32{}, %b32{}, %c32", op.opcode, count,
        op.compares() ? "" : type(d_signed), type(is_signed[0]), type(is_signed[1]), op.modifier,
        sat ? ".sat" : "", adds ? ".add" : "", texts[2], texts[0], texts[1]);
    expect_instruction(statement, cases_, [&](Inputs x) {
      for (unsigned i = 0; i < count; ++i) {
        if ((mask >> i & 1) == 0) continue;
        const auto input = [&](unsigned side) {
          return extend((x.b << 32 | x.a) >> (picks[side][i] * size), size, is_signed[side]);
        };
        Big result = op.of(input(0), input(1));
        if (sat) result = clamp_to(result, size, d_signed);
        x.c = adds ? static_cast<uint64_t>(x.c + result)
                   : Selector{"", i * size, size}.merge(x.c, result);
      }
      return x.c;
    });
  }

  const Cases cases_ = integer_cases(32);

 private:
  std::mt19937 random_{7};
};

TEST_F(Video, ScalarFormsSelectSaturateAndCombine) {
  for (unsigned i = 0; i < 16; ++i) {
    for (const Primary& op : kCommon) expect_scalar(op, true);
  }
}

TEST_F(Video, ShiftsClampOrWrapTheirAmount) {
  for (unsigned i = 0; i < 40; ++i) {
    for (const Primary& op : kShifts) expect_scalar(op, false);
  }
}

TEST_F(Video, SimdFormsPickFieldsAndMergeOrAccumulate) {
  for (unsigned i = 0; i < 8; ++i) {
    for (const unsigned count : {2, 4}) {
      for (const Primary& op : kCommon) expect_simd(op, count, i >= 2);
      expect_simd(kAverage, count, i >= 2);
    }
  }
}

TEST_F(Video, VmadNegatesScalesAndSaturates) {
  enum Extra { none, plus_one, negated_product, negated_c };
  for (unsigned i = 0; i < 100; ++i) {
    const bool a_signed = coin();
    const bool b_signed = coin();
    const bool sat = coin();
    const unsigned extra = below(4);
    const unsigned shift = std::array{0, 7, 15}[below(3)];
    const Selector& a = selector();
    const Selector& b = selector();
    const std::string statement = fmt::format(
        "vmad{}{}{}{}{}{} %d32, {}%a32{}, %b32{}, {}%c32", type(coin()), type(a_signed),
        type(b_signed), extra == plus_one ? ".po" : "", sat ? ".sat" : "",
        shift == 0 ? "" : fmt::format(".shr{}", shift), extra == negated_product ? "-" : "", a.text,
        b.text, extra == negated_c ? "-" : "");
    expect_instruction(statement, cases_, [&](Inputs x) {
      const bool is_signed = a_signed || b_signed || extra >= negated_product;
      Big product = a.of(x.a, a_signed) * b.of(x.b, b_signed);
      if (extra == negated_product) product = ~product;
      const Big result =
          (product + extend(extra == negated_c ? ~x.c : x.c, 32, is_signed) + (extra != none)) >>
          shift;
      return sat ? clamp_to(result, 32, is_signed) : result;
    });
  }
}

TEST_F(Video, IllegalFormsAreErrors) {
  for (const char* statement :
       {"vadd.u32.u32.u32 %d32, %a32.b4, %b32", "vadd.u32.u32.u32.add %d32.b0, %a32, %b32, %c32",
        "vshl.u32.u32.s32.wrap %d32, %a32, %b32", "vadd2.u32.u32.u32 %d32, %a32.h40, %b32, %c32",
        "vadd4.u32.u32.u32 %d32, %a32.b10, %b32, %c32",
        "vadd4.u32.u32.u32.sat.add %d32, %a32, %b32, %c32",
        "vmad.s32.s32.s32 %d32, -%a32, %b32, -%c32"}) {
    EXPECT_THAT(diagnosis_of(statement), testing::StartsWith("error")) << statement;
  }
}

}  // namespace
}  // namespace heddle::test
