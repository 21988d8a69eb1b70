// Prints a RandomProgram as a compiler might: variables in reused registers, and every intermediate
// value in a new one.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>

#include "tests/harness/random_program.hpp"

namespace heddle::test {
namespace {

using Op = RandomProgram::Op;
using Step = RandomProgram::Step;
using Memory = RandomProgram::Memory;

// In these templates {d}, {a}, {b} and {c} are variables and {g} is the guard. %t, %u, %x, %y and
// %q followed by {i} are the step's own registers.
constexpr std::array<std::string_view, static_cast<size_t>(Op::load)> kArithmetic = {
    "{g}mov.u32 {d}, {a};",
    "mov.u32 %t{i}, {n}; {g}mov.u32 {d}, %t{i};",
    "{g}add.u32 {d}, {a}, {b};",
    "mov.u32 %t{i}, {n}; {g}add.u32 {d}, {a}, %t{i};",
    "neg.s32 %t{i}, {b}; {g}add.s32 {d}, {a}, %t{i};",
    "mul.lo.u32 %t{i}, {a}, {b}; {g}add.u32 {d}, %t{i}, {c};",
    "not.b32 %t{i}, {b}; {g}xor.b32 {d}, {a}, %t{i};",
    "shl.b32 %t{i}, {a}, {n} & 31; {g}add.s32 {d}, {b}, %t{i};",
    "setp.lt.s32 %q{i}, {a}, {b}; {g}selp.u32 {d}, {c}, {n}, %q{i};",
    "or.b32 %t{i}, {b}, 1; {g}div.u32 {d}, {a}, %t{i};",
    "{g}div.s32 {d}, {a}, ({n} & 63) + 1;",
    "or.b32 %t{i}, {b}, 1; {g}rem.u32 {d}, {a}, %t{i};",
    "mul.wide.s32 %x{i}, {a}, {b}; add.s64 %y{i}, %x{i}, %wide; {g}mov.b64 {{_, {d}}}, %y{i};",
    "mov.b64 %x{i}, {{{a}, {b}}}; cvt.s64.s32 %y{i}, {c}; shl.b64 %y{i}, %y{i}, {n} & 63;"
    " {g}add.s64 %wide, %x{i}, %y{i};",
    "mov.b64 {{%t{i}, %u{i}}}, %wide; {g}mov.b64 %wide, {{%u{i}, %t{i}}};"
    " {g}cvt.u32.u64 {d}, %wide;",
    "{g}xor.b32 {d}, {a}, %bias;",
    "mov.u32 %t{i}, %tid.x; and.b32 %u{i}, %t{i}, 0; add.u32 %u{i}, %u{i}, %id;"
    " {g}add.u32 {d}, {a}, %u{i};",
};

class Printer {
 public:
  std::string print(const RandomProgram& program) {
    text_ = fmt::format(
        ".version 8.0\n.target sm_75\n.address_size 64\n"
        ".shared .align 16 .u32 cells[{}];\n",
        RandomProgram::kMaxBlock * RandomProgram::kCells);
    for (size_t i = 1; i < program.functions.size(); ++i) {
      text_ += fmt::format(".func {};\n", signature(i, fmt::format("f{}", i)));
    }
    for (size_t i = 0; i < program.functions.size(); ++i) function(i, program.functions[i]);
    return text_;
  }

 private:
  static std::string signature(size_t function, const std::string& name) {
    const std::string_view space = function % 2 == 1 ? ".reg" : ".param";
    return fmt::format(
        "({0} .u32 result) {1} ({0} .u32 a, {0} .u32 b, {0} .u32 depth, "
        "{0} .u64 out, {0} .u32 bias)",
        space, name);
  }

  void emit(std::string_view pattern) {
    const auto variable = [](unsigned number) { return fmt::format("%v{}", number); };
    text_ += fmt::format(fmt::runtime(pattern), fmt::arg("d", variable(step_.d)),
                         fmt::arg("a", variable(step_.a)), fmt::arg("b", variable(step_.b)),
                         fmt::arg("c", variable(step_.c)), fmt::arg("n", step_.n),
                         fmt::arg("i", index_), fmt::arg("g", guard_));
    text_ += '\n';
  }

  void function(size_t number, const std::vector<Step>& steps) {
    function_ = number;
    text_ += number == 0 ? ".entry k(.param .u64 out, .param .u32 bias)"
                         : ".func " + signature(number, fmt::format("f{}", number));
    text_ += fmt::format(
        " {{\n.reg .b32 %v<{1}>, %t<{0}>, %u<{0}>, %a, %b, %id, %bias, %depth, %fuel;\n"
        ".reg .b64 %x<{0}>, %y<{0}>, %wide, %global, %shared, %local, %out;\n"
        ".reg .pred %p<{0}>, %q<{0}>;\n.local .align 16 .u32 frame[{2}];\n",
        steps.size(), RandomProgram::kVariables, RandomProgram::kCells);
    prologue();
    std::set<unsigned> labelled;
    for (const Step& step : steps) {
      if (step.op == Op::jump) labelled.insert(step.n);
      labelled.insert(step.targets.begin(), step.targets.end());
    }
    for (index_ = 0; index_ < steps.size(); ++index_) {
      step_ = steps[index_];
      if (labelled.contains(index_)) emit("L{i}:");
      print_step();
    }
    text_ += "}\n";
  }

  void prologue() {
    text_ +=
        "mov.u32 %a, %ctaid.x; mov.u32 %b, %ntid.x; mov.u32 %id, %tid.x;\n"
        "mul.wide.u32 %wide, %id, 16; mov.u64 %shared, cells; add.s64 %shared, %shared, %wide;\n"
        "mad.lo.u32 %id, %a, %b, %id;\n";
    if (function_ == 0) {
      text_ += fmt::format(
          "ld.param.u64 %out, [out]; ld.param.u32 %bias, [bias]; mov.u32 %depth, {};\n"
          "mov.u32 %a, %id; mov.u32 %b, %bias;\n",
          RandomProgram::kDepth);
    } else if (function_ % 2 == 1) {
      text_ +=
          "mov.u32 %a, a; mov.u32 %b, b; mov.u32 %depth, depth; mov.u64 %out, out;"
          " mov.u32 %bias, bias;\n";
    } else {
      text_ +=
          "ld.param.u32 %a, [a]; ld.param.u32 %b, [b]; ld.param.u32 %depth, [depth];"
          " ld.param.u64 %out, [out]; ld.param.u32 %bias, [bias];\n";
    }
    text_ += fmt::format(
        "cvta.to.global.u64 %global, %out; mad.wide.u32 %global, %id, {}, %global;\n"
        "mov.u64 %local, frame; st.local.v4.u32 [%local], {{0, 0, 0, 0}};\n"
        "mov.u32 %fuel, {}; mov.u64 %wide, 0;\n",
        4 * RandomKernel::kWordsPerThread, RandomProgram::kFuel);
    if (function_ == 0) text_ += "st.shared.v4.u32 [%shared], {0, 0, 0, 0};\n";
    for (unsigned i = 0; i < RandomProgram::kVariables; ++i) {
      text_ +=
          fmt::format("mad.lo.u32 %v{}, %a, {}, %b;\n", i, RandomProgram::first_value(i, 1, 0));
    }
  }

  void print_step() {
    guard_.clear();
    if (step_.guarded) {
      emit(fmt::format("and.b32 %u{{i}}, %v{}, {}; setp.ne.u32 %p{{i}}, %u{{i}}, 0;", step_.tested,
                       1U << step_.bit));
      guard_ = fmt::format("@{}%p{} ", step_.wanted ? "" : "!", index_);
    }
    if (step_.op < Op::load) return emit(kArithmetic.at(static_cast<size_t>(step_.op)));
    if (step_.op < Op::jump) return access();
    if (step_.op == Op::jump) return jump();
    if (step_.op == Op::jump_table) return jump_table();
    if (step_.op == Op::call) return call();
    if (step_.op == Op::leave) return leave();
    emit("{g}exit;");
  }

  void access() {
    const std::string space =
        std::array{"global", "shared", "local"}[static_cast<size_t>(step_.memory)];
    const unsigned base = step_.memory == Memory::global ? 4 * RandomProgram::kVariables : 0;
    if (step_.op == Op::load_pair) {
      return emit(
          fmt::format("ld.{0}.u32 %t{{i}}, [%{0}+{1}]; ld.{0}.u32 %u{{i}}, [%{0}+{2}];"
                      " {{g}}sub.u32 {{d}}, %t{{i}}, %u{{i}};",
                      space, base, base + 4));
    }
    if (step_.op == Op::load_indexed) {  // Through a generic address, with a constant added late.
      return emit(
          fmt::format("cvta.{0}.u64 %x{{i}}, %{0}; add.s64 %y{{i}}, %x{{i}}, {1};"
                      " {{g}}ld.u32 {{d}}, [%y{{i}}];",
                      space, base + 4 * (step_.n % RandomProgram::kCells)));
    }
    emit(
        fmt::format("add.u32 %t{{i}}, {{a}}, {{n}}; and.b32 %t{{i}}, %t{{i}}, 3;"
                    " mul.wide.u32 %x{{i}}, %t{{i}}, 4; add.s64 %y{{i}}, %{}, %x{{i}};",
                    space));
    emit(step_.op == Op::load ? fmt::format("{{g}}ld.{}.u32 {{d}}, [%y{{i}}+{}];", space, base)
                              : fmt::format("{{g}}st.{}.u32 [%y{{i}}+{}], {{b}};", space, base));
  }

  /// Makes %q true where `counter` is not zero and the step's guard holds, and the new guard.
  void also_require(std::string_view counter) {
    emit(step_.guarded
             ? fmt::format("setp.ne.and.u32 %q{{i}}, {}, 0, {};", counter, guard_.substr(1))
             : fmt::format("setp.ne.u32 %q{{i}}, {}, 0;", counter));
    guard_ = fmt::format("@%q{} ", index_);
  }

  void jump() {
    if (step_.n <= index_) {
      also_require("%fuel");
      emit("{g}sub.u32 %fuel, %fuel, 1;");
    }
    emit("{g}bra L{n};");
  }

  void jump_table() {
    emit(
        fmt::format("rem.u32 %t{{i}}, {{a}}, {};\nT{{i}}: .branchtargets L{};\n"
                    "{{g}}brx.idx %t{{i}}, T{{i}};",
                    step_.targets.size(), fmt::join(step_.targets, ", L")));
  }

  void call() {
    also_require("%depth");
    emit("sub.u32 %t{i}, %depth, 1; {{");
    if (step_.indirect) {
      emit(
          fmt::format("and.b32 %u{{i}}, {{c}}, 1; setp.ne.u32 %p{{i}}, %u{{i}}, 0;"
                      " mov.u64 %x{{i}}, f{{n}}; @%p{{i}} mov.u64 %x{{i}}, f{};\n"
                      "P: .callprototype {};",
                      step_.n + 2, signature(step_.n, "_")));
    }
    const std::string callee = step_.indirect ? "%x{i}" : "f{n}";
    const std::string end = step_.indirect ? ", P;" : ";";
    if (step_.n % 2 == 1) {
      emit("{g}call ({d}), " + callee + ", ({a}, {b}, %t{i}, %out, %bias)" + end);
    } else {
      emit(
          ".param .u32 p0, p1, p2, p4, r; .param .u64 p3; st.param.u32 [p0], {a};"
          " st.param.u32 [p1], {b}; st.param.u32 [p2], %t{i}; st.param.u64 [p3], %out;"
          " st.param.u32 [p4], %bias;");
      emit("{g}call (r), " + callee + ", (p0, p1, p2, p3, p4)" + end);
      emit("ld.param.u32 %u{i}, [r]; {g}mov.u32 {d}, %u{i};");
    }
    emit("}}");
  }

  void leave() {
    if (function_ == 0) {
      emit("{g}st.global.v4.u32 [%global], {{%v0, %v1, %v2, %v3}};");
      emit("{g}st.global.v4.u32 [%global+16], {{%v4, %v5, %v6, %v7}};");
    } else {
      emit("mov.u32 %t{i}, 0;");
      for (unsigned i = 0; i < RandomProgram::kVariables; ++i) {
        emit(fmt::format("add.u32 %t{{i}}, %t{{i}}, %v{};", i));
      }
      emit(function_ % 2 == 1 ? "mov.u32 result, %t{i};" : "st.param.u32 [result], %t{i};");
    }
    emit("{g}ret;");
  }

  std::string text_;
  size_t function_ = 0;
  unsigned index_ = 0;
  Step step_;
  std::string guard_;
};

}  // namespace

std::string print_ptx(const RandomProgram& program) { return Printer().print(program); }

}  // namespace heddle::test
