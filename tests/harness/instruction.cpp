#include "tests/harness/instruction.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "tests/harness/gpu.hpp"

namespace heddle::test {
namespace {

constexpr std::string_view kRegisters = "abcedq";
constexpr uint64_t kUntouched = 0xa5a5'a5a5'a5a5'a5a5;
constexpr unsigned kBlock = 128;

/// What one thread loads: its registers in the order of kRegisters, and whether it takes part.
struct Slot {
  Inputs inputs;
  Outputs outputs{kUntouched, kUntouched};
  uint64_t is_active = 0;
};

/// The size of the register of this letter that the statement names, or 0.
unsigned size_of(char letter, const std::string& statement) {
  const size_t at = statement.find(std::string{'%', letter});
  return at == std::string::npos ? 0 : std::stoi(statement.substr(at + 2));
}

std::string kernel_around(const std::string& statement) {
  std::string loads;
  std::string stores;
  for (unsigned i = 0; i < kRegisters.size(); ++i) {
    const unsigned size = size_of(kRegisters[i], statement);
    if (size == 0) continue;
    // Unpacking leaves the rest of the word in a narrow register, where nothing may look at it.
    const char* load = size == 1 ? ".reg .pred {0}; and.b32 %r1, %r1, 1; setp.ne.b32 {0}, %r1, 0;\n"
                       : size == 8  ? ".reg .b8 {0}; mov.b32 {{{0}, _, _, _}}, %r1;\n"
                       : size == 16 ? ".reg .b16 {0}; mov.b32 {{{0}, _}}, %r1;\n"
                                    : ".reg .b{1} {0}; ld.global.b{1} {0}, [%rd0+{2}];\n";
    const char* store = size == 1 ? "selp.b32 %r1, 1, 0, {0}; st.global.b32 [%rd0+{2}], %r1;\n"
                                  : "st.global.b{1} [%rd0+{2}], {0};\n";
    const std::string name = fmt::format("%{}{}", kRegisters[i], size);
    loads += fmt::format("ld.global.b32 %r1, [%rd0+{}];", 8 * i);
    loads += fmt::format(fmt::runtime(load), name, size, 8 * i);
    if (i >= 4) stores += fmt::format(fmt::runtime(store), name, size, 8 * i);
  }
  return kernel_with(fmt::format(
      R"(ld.param.u64 %rd0, [a]; mov.u32 %r0, %tid.x; mov.u32 %r1, %ctaid.x;
         mad.lo.u32 %r0, %r1, {}, %r0; mad.wide.u32 %rd0, %r0, {}, %rd0;
         {} ld.global.u32 %r0, [%rd0+48]; setp.eq.u32 %p0, %r0, 0; @%p0 bra IDLE;
         {};
         IDLE: {})",
      kBlock, sizeof(Slot), loads, statement, stores));
}

/// A quarter of the lanes are idle, except in the first block, where whole warps run.
std::vector<Slot> scatter(const Cases& cases) {
  std::minstd_rand random(1);
  std::vector<Slot> slots;
  for (const Inputs& inputs : cases) {
    while (slots.size() >= kBlock && random() % 4 == 0) slots.push_back({inputs});
    slots.push_back({.inputs = inputs, .is_active = 1});
  }
  slots.resize(round_up(slots.size(), kBlock));
  return slots;
}

std::vector<Outputs> run_on(TestGpu& gpu, const std::string& statement, const Cases& cases) {
  const std::vector<Slot> slots = scatter(cases);
  const Address data = gpu.upload(slots);
  gpu.run(kernel_around(statement),
          {.grid = {static_cast<unsigned>(slots.size() / kBlock)}, .block = {kBlock}}, {data});
  const uint64_t d_mask = low_bits(size_of('d', statement));
  const uint64_t q_mask = low_bits(size_of('q', statement));
  std::vector<Outputs> results;
  unsigned changed = 0;
  for (const Slot& slot : gpu.download<Slot>(data, slots.size())) {
    if (slot.is_active != 0) {
      results.emplace_back(slot.outputs.d & d_mask, slot.outputs.q & q_mask);
    } else {
      changed += ((slot.outputs.d ^ kUntouched) & d_mask) != 0 ||
                 ((slot.outputs.q ^ kUntouched) & q_mask) != 0;
    }
  }
  EXPECT_EQ(changed, 0) << statement << " wrote to idle lanes";
  gpu.device.memory().free(data);
  return results;
}

/// Reports the first case where `got` is not what `wanted` gives for that case's number.
void compare(const std::string& what, const Cases& cases, const std::vector<Outputs>& got,
             const std::function<Outputs(size_t)>& wanted) {
  ASSERT_FALSE(cases.empty());
  ASSERT_EQ(got.size(), cases.size());
  for (size_t i = 0; i < cases.size(); ++i) {
    const Outputs right = wanted(i);
    if (got[i].d == right.d && got[i].q == right.q) continue;
    FAIL() << fmt::format(
        "{}\n  a={:#x} b={:#x} c={:#x} e={:#x}\n  gave d={:#x} q={:#x}, not d={:#x} q={:#x}", what,
        cases[i].a, cases[i].b, cases[i].c, cases[i].e, got[i].d, got[i].q, right.d, right.q);
  }
}

}  // namespace

std::vector<Outputs> run_instruction(const std::string& statement, const Cases& cases) {
  TestGpu vector({"simulator.vectorize=true", "warp.width=64"});
  std::vector<Outputs> results = run_on(vector, statement, cases);
  // Warps of 32 have handlers of their own, where the host has AVX-512.
  for (const char* path : {"simulator.vectorize=false", "warp.width=32"}) {
    TestGpu other({path});
    compare(statement + " with " + path, cases, run_on(other, statement, cases),
            [&](size_t i) { return results[i]; });
  }
  return results;
}

uint64_t result_of(const std::string& statement, Inputs inputs) {
  return run_instruction(statement, {inputs}).at(0).d;
}

void expect_instruction(const std::string& statement, const Cases& cases, const Oracle& oracle) {
  uint64_t masks[kRegisters.size()];
  for (unsigned i = 0; i < kRegisters.size(); ++i)
    masks[i] = low_bits(size_of(kRegisters[i], statement));
  compare(statement, cases, run_instruction(statement, cases), [&](size_t i) {
    const Inputs& x = cases[i];
    const Outputs right = oracle({x.a & masks[0], x.b & masks[1], x.c & masks[2], x.e & masks[3]});
    return Outputs{right.d & masks[4], right.q & masks[5]};
  });
}

std::string diagnosis_of(const std::string& statement) {
  TestGpu gpu;
  const std::vector<Diagnostic> found =
      gpu.device.load({{"test.ptx", kernel_around(statement)}}).check();
  if (found.empty()) return "";
  return (found[0].kind == Diagnostic::Kind::error ? "error: " : "unsupported: ") +
         found[0].message;
}

Cases integer_cases(unsigned size) {
  const uint64_t top = uint64_t{1} << (size - 1);
  const std::vector<uint64_t> edges = {
      0,   1,   2,       size - 1, size,  size + 1, 255,
      260, top, top - 1, top + 1,  ~0ULL, ~1ULL,    0x0080'007f'8000'80ff};
  std::mt19937_64 random(size);
  const auto any = [&]() -> uint64_t {
    switch (random() % 4) {
      case 0:
        return edges[random() % edges.size()];
      case 1:
        return random() % 70;
      case 2:
        return static_cast<int64_t>(random()) >> (random() % 64);
      default:
        return random();
    }
  };
  Cases cases;
  for (const uint64_t a : edges) {
    for (const uint64_t b : edges) cases.push_back({a, b, any(), any()});
  }
  while (cases.size() < 600) cases.push_back({any(), any(), any(), any()});
  return cases;
}

Big extend(uint64_t value, unsigned size, bool is_signed) {
  const Big modulus = Big{1} << size;
  const Big low = value % modulus;
  return is_signed && low >= modulus / 2 ? low - modulus : low;
}

Big clamp_to(Big value, unsigned size, bool is_signed) {
  const Big modulus = Big{1} << size;
  return is_signed ? std::clamp(value, -modulus / 2, modulus / 2 - 1)
                   : std::clamp<Big>(value, 0, modulus - 1);
}

std::vector<IntegerType> integer_types(const std::vector<unsigned>& sizes) {
  std::vector<IntegerType> types;
  for (const unsigned size : sizes) {
    types.push_back({fmt::format("u{}", size), size, false});
    types.push_back({fmt::format("s{}", size), size, true});
  }
  return types;
}

std::string operands(const std::vector<unsigned>& sizes) {
  std::string text;
  for (size_t i = 0; i < sizes.size(); ++i)
    text += fmt::format("{}%{}{}", i == 0 ? " " : ", ", "dabce"[i], sizes[i]);
  return text;
}

}  // namespace heddle::test
