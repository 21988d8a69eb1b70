#include "arch/ptx/parser.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cstring>
#include <heddle/error.hpp>
#include <list>

namespace heddle::ptx {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Kind = Operand::Kind;

class Parser : public ::testing::Test {
 protected:
  const File& file(std::string text) {
    return files_.emplace_back(parse("t.ptx", texts_.emplace_back(std::move(text)), 32));
  }
  const File& module(const std::string& text) { return file(".version 9.0\n" + text); }
  const Function& kernel(const std::string& body) {
    return module(".entry k() {\n" + body + "\n}").functions.at(0);
  }
  const Operand& operand(const std::string& text) {
    return kernel("op " + text + ";").statements.at(0).operands.at(0);
  }
  int64_t integer(const std::string& text) {
    return static_cast<int64_t>(operand(text).literal.bits);
  }
  template <class T>
  std::vector<T> initial(const std::string& declaration) {
    const Variable& variable = module(declaration).variables.at(0);
    std::vector<T> values(variable.bytes() / sizeof(T));
    std::memcpy(values.data(), variable.initial.data(), variable.initial.size());
    return values;
  }
  std::string error(const std::string& text) {
    try {
      file(text);
    } catch (const InputError& caught) {
      return caught.what();
    }
    return "no error";
  }

 private:
  std::list<std::string> texts_;
  std::list<File> files_;
};

TEST_F(Parser, ReadsTheHeader) {
  const File& modern = file(".version 8.8\n.target sm_90a, debug\n.address_size 64");
  EXPECT_EQ(modern.version, 88U);
  EXPECT_EQ(modern.target, 90U);
  EXPECT_EQ(modern.address_bits, 64U);
  const File& old = file(".version 1.4");
  EXPECT_EQ(old.version, 14U);
  EXPECT_EQ(old.target, 0U);
  EXPECT_EQ(old.address_bits, 32U);
}

TEST_F(Parser, TakesEveryLineEndingAndAByteOrderMark) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const File& parsed =
        file(fmt::format("\xEF\xBB\xBF.version 7.0{0}// caf\xC3\xA9{0}.entry k {{{0}\tret;{0}}}{1}",
                         end, std::string(3, '\0')));
    EXPECT_EQ(parsed.functions.at(0).statements.at(0).place.line, 4U);
    EXPECT_EQ(parsed.functions.at(0).statements.at(0).place.column, 2U);
  }
}

TEST_F(Parser, SplitsAStatement) {
  const Statement& statement =
      kernel("@!%p1 ld.global.L2::128B .v2.f32\t{a, /* ; */ b}, // c\n [ %rd1 + -4 ];")
          .statements[0];
  EXPECT_EQ(statement.guard, "%p1");
  EXPECT_TRUE(statement.guard_negated);
  EXPECT_EQ(statement.opcode, "ld");
  EXPECT_THAT(statement.modifiers, ElementsAre("global", "L2::128B", "v2", "f32"));
  EXPECT_EQ(statement.operands.at(0).elements.at(1).name, "b");
  EXPECT_EQ(statement.operands.at(1).elements.at(0).offset, -4);
  EXPECT_EQ(statement.tidy_text(), "@!%p1 ld.global.L2::128B .v2.f32 {a, b}, [ %rd1 + -4 ]");
}

TEST_F(Parser, ReadsEveryKindOfOperand) {
  EXPECT_EQ(operand("_").kind, Kind::sink);
  EXPECT_EQ(operand("d|p").elements.at(1).name, "p");
  EXPECT_EQ(operand("{a, b}|p").elements.at(0).kind, Kind::vector);
  EXPECT_EQ(operand("%tid.x").selector, "x");
  EXPECT_TRUE(operand("!%p").negated);
  EXPECT_TRUE(operand("-r1.b0").negated);
  EXPECT_EQ(operand("r + 2 * 3").offset, 6);
  EXPECT_EQ(operand("r - 2 + 3").offset, 1);
  EXPECT_TRUE(operand("table[3]").indexed);
  EXPECT_EQ(operand("[100]").elements.at(0).literal.bits, 100U);
  EXPECT_EQ(operand(std::string(287, 'x')).name.size(), 287U);
}

TEST_F(Parser, EvaluatesIntegersAsC) {
  EXPECT_EQ(integer("0x1F + 010 + 0b11 + 7U"), 31 + 8 + 3 + 7);
  EXPECT_EQ(integer("0x1e+1"), 31);
  EXPECT_EQ(integer("1 + 2 * 3 << 1 | 1"), 15);
  EXPECT_EQ(integer("10 - 3 - 2"), 5);
  EXPECT_EQ(integer("-7 / 2"), -3);
  EXPECT_EQ(integer("-8 >> 1"), -4);
  EXPECT_EQ(integer("(.u64)-8 >> 61"), 7);
  EXPECT_EQ(integer("((-8 & -1 | 0) ^ 0) / 2"), -4);
  EXPECT_EQ(integer("-1 < 1U"), 0);
  EXPECT_EQ(integer("WARP_SZ % 5 == 2 && !0 ? ~0 : 4"), -1);
  EXPECT_EQ(integer("18446744073709551615"), -1);
  EXPECT_EQ(integer("(.s64)0x8000000000000000 / -1"), INT64_MIN);
}

TEST_F(Parser, KeepsRealsBitForBit) {
  EXPECT_EQ(operand("0f7F800001").literal.as(Type::f32), 0x7F800001U);
  EXPECT_EQ(operand("-0F3F800000").literal.as(Type::b32), 0xBF800000U);
  EXPECT_EQ(operand("0d3FF0000000000000").literal.as(Type::f32), 0x3F800000U);
  EXPECT_EQ(operand("0f3F800000").literal.as(Type::f64), 0x3FF0000000000000U);
  EXPECT_EQ(operand("1.5e-1 * 2.").literal.as(Type::f64), std::bit_cast<uint64_t>(0.3));
  EXPECT_EQ(operand("+.25e+1").literal.as(Type::f32), 0x40200000U);
  EXPECT_EQ(operand("+.5").literal.as(Type::f32), 0x3F000000U);
  EXPECT_EQ(operand("1.5").literal.as(Type::u32), std::nullopt);
  EXPECT_EQ(operand("-1").literal.as(Type::pred), 1U);
}

TEST_F(Parser, FillsInitialisersAsC) {
  EXPECT_THAT(initial<int32_t>(".global .s32 a[4] = {1, -2};"), ElementsAre(1, -2, 0, 0));
  EXPECT_THAT(initial<int8_t>(".const .b8 a[] = {1, 2, 3};"), ElementsAre(1, 2, 3));
  EXPECT_THAT(initial<int16_t>(".global .u16 a[][2] = {{1}, {3, 4}, {5}};"),
              ElementsAre(1, 0, 3, 4, 5, 0));
  EXPECT_THAT(initial<float>(".global .v2 .f32 a[2] = {{1.5, 2}, {0f40400000}};"),
              ElementsAre(1.5, 2, 3, 0));
  EXPECT_THAT(initial<uint8_t>(".global .u8 a[2] = {0xFF(0x1234), 0xFF00(0x1234)};"),
              ElementsAre(0x34, 0x12));
}

TEST_F(Parser, NotesAddressesInInitialisers) {
  const auto& addresses =
      module(".global .u64 t[3] = {0, generic($str) + 2, f};").variables.at(0).relocations;
  ASSERT_EQ(addresses.size(), 2U);
  EXPECT_EQ(std::tuple(addresses[0].offset, addresses[0].symbol, addresses[0].addend,
                       addresses[0].generic),
            std::tuple(8U, "$str", 2, true));
  EXPECT_EQ(std::tuple(addresses[1].offset, addresses[1].symbol, addresses[1].generic),
            std::tuple(16U, "f", false));
}

TEST_F(Parser, ReadsAKernelsHead) {
  const Function& function =
      module(
          ".weak .entry k(.param .u64 .ptr .global .align 16 p, .param .align 32 .b8 s[40])\n"
          ".maxntid 256, 2 .minnctapersm 3 .maxnreg 40 .reqnctapercluster 2 .explicitcluster {}")
          .functions.at(0);
  EXPECT_EQ(function.prototype.parameters.at(0).alignment, 8U);
  EXPECT_EQ(function.prototype.parameters.at(1).alignment, 32U);
  EXPECT_EQ(function.prototype.parameters.at(1).bytes(), 40U);
  EXPECT_EQ(function.max_block, (Dim3{256, 2, 1}));
  EXPECT_EQ(function.max_registers, 40U);
}

TEST_F(Parser, FollowsDebugInformation) {
  const File& parsed = module(R"(
    .entry k() {
      .loc 1 7 3
      $L__tmp0: nop;
      .loc 2 9 1, function_name $L__info_string0 + 4, inlined_at 1 7 3
      .pragma "nounroll";
      nop;
      .loc 2 30 1, function_name $L__info_string0, inlined_at 2 9 1
      nop;
      .loc 1 2 5, function_name $L__info_string0, inlined_at 1 7 3
      ret;
    }
    .file 1 "C:\\src\\a.cu", 1700000000, 123
    .file 2 "/usr/include" "b.h"
    .section .debug_str { $L__info_string0: .b8 95,90,0 .b32 .debug_abbrev+4 })");
  std::vector<unsigned> lines;
  for (const Statement& statement : parsed.functions[0].statements) {
    EXPECT_EQ(statement.source.file, 1U);
    lines.push_back(statement.source.line);
  }
  EXPECT_THAT(lines, ElementsAre(7, 7, 7, 2)) << "code from a header counts as its call";
  EXPECT_EQ(parsed.source_files.at(1), "C:\\src\\a.cu");
  EXPECT_EQ(parsed.source_files.at(2), "/usr/include/b.h");
}

TEST_F(Parser, TakesTheSyntaxOfWhatHeddleCannotRun) {
  EXPECT_EQ(kernel(R"(
    tex.level.2d.v4.f32.f32 {a, b, c, d}|p, [texture, sampler, {x, y}], lod;
    sust.b.2d.b32.trap [%rd1, {%r1, %r2}], {%r3};
    wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {a, b, c, d}, e, f, p, 1, -1, 0, 0;
    cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [s], [m, {x, y}], [b];
    tcgen05.ld.sync.aligned.16x64b.x1.b32 {a}, [t];)")
                .statements.size(),
            5U);
  EXPECT_EQ(module(".global .samplerref s = { addr_mode_0 = clamp_to_border }; .tex .u64 t;")
                .variables.size(),
            2U);
}

TEST_F(Parser, SaysWhereAndWhy) {
  const std::string head = ".version 9.0\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "t.ptx:1:1: expected PTX, which starts with '.version'"},
      {"\xFF\xFE.", "UTF-16"},
      {".version 9", "t.ptx:1:10: expected a version such as 8.0"},
      {head + ".entyr k() {}",
       "t.ptx:2:1: expected a kernel, a function or a variable, found "
       "'.entyr'; did you mean '.entry'?"},
      {head + ".entry k() {\n mov.u32 a, 1\n ret;\n}",
       "t.ptx:4:2: expected ',' or ';', found 'ret', after 'mov.u32 a, 1'"},
      {head + ".entry k() {\n ret;", "t.ptx:2:12: this '{' is never closed"},
      {head + "\n /* a", "t.ptx:3:2: this comment is never closed"},
      {head + ".file 1 \"a\n", "t.ptx:2:9: this string is never closed"},
      {head + ".global .u32 a = 8O;", "t.ptx:2:18: '8O' is not a number"},
      {head + ".global .f32 a = 0f3F80;", "'0f3F80' is not a number"},
      {head + ".global .u64 a = 18446744073709551616;", "is not a number of up to 64 bits"},
      {head + ".global .u32 a = 1 / 0;", "t.ptx:2:20: division by zero"},
      {head + ".global .u32 a[2] = {1, 2, 3};", "t.ptx:2:28: too many values for 'a'"},
      {head + ".global .u32 a[-1];", "this array's size must be from 0 to"},
      {head + ".global .u32 a[1 << 30][1 << 30];", "this array's size must be from 0 to 256"},
      {head + ".global .align 3 .u32 a;", "an alignment must be a power of two"},
      {head + ".shared .u32 a = 1;", "only .global and .const variables can have initial values"},
      {head + ".entry k() { .reg .b32 r<20000000>; }", "a range holds at most 16777216 names"},
      {head + "#include <a.h>", "must go through cpp first"},
      {head + "\xE2\x80\x9C", "t.ptx:2:1: unexpected '“' (U+201C)"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(error(text), HasSubstr(message)) << text;
}

TEST_F(Parser, RefusesNestingThatWouldOverflowTheStack) {
  for (const std::string start : {".entry k() ", ".entry k() { op ", ".global .u32 a = "}) {
    for (const char opener : {'{', '(', '[', '-'}) {
      EXPECT_THAT(error(".version 9.0 " + start + std::string(100'000, opener)),
                  HasSubstr("t.ptx:1:"));
    }
  }
  EXPECT_EQ(kernel(std::string(200, '{') + "ret;" + std::string(200, '}')).scopes.size(), 201U);
}

TEST_F(Parser, EveryTruncationGivesATreeOrALocatedError) {
  const std::string text = R"(.version 8.0 .target sm_80 .address_size 64
    .global .u64 t[2] = {generic(t) + 8, (1 << 2)}; .file 1 "a\"b"
    .func (.param .b32 r) f(.reg .v2 .f32 a) .noreturn { L: .callprototype (.param .b32 _) _ ();
    T: .branchtargets L<2>; @!p call.uni (r), f, (1.5e+3, {a.x, _}); /* c */ } .section .x { })";
  for (size_t length = 0; length < text.size(); ++length) {
    EXPECT_THAT(error(text.substr(0, length)),
                ::testing::ContainsRegex("^(no error|t.ptx:[1-4]:)"));
  }
  EXPECT_EQ(error(text), "no error");
}

}  // namespace
}  // namespace heddle::ptx
