// The little language of RandomKernel. Each function has a few 32-bit variables, and a flat list of
// steps with jumps between them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/harness/random_kernel.hpp"

namespace heddle::test {

struct RandomProgram {
  static constexpr unsigned kVariables = 8;
  /// Words of private memory: in `out` after the variables, in shared memory and in each frame.
  static constexpr unsigned kCells = 4;
  /// Backward jumps that one visit of a function may take, so that every program ends.
  static constexpr uint32_t kFuel = 6;
  /// Calls that may be nested.
  static constexpr uint32_t kDepth = 2;
  static constexpr unsigned kMaxBlock = 1024;

  // clang-format off
  enum class Op : uint8_t {
    // d = f(a, b, c, n)
    move, constant, add, add_constant, subtract, multiply_add, exclusive_or, shift, select,
    divide, divide_by_constant, remainder, wide_product, wide_sum, swap_halves, bias, thread,
    // With the cell (a + n) % kCells, or with cells 0 and 1 for the pairs.
    load, store, load_pair, load_indexed,
    // Everything below is left out if `guarded` and the condition is false, like those above.
    jump,       ///< To step `n`. A backward one burns fuel, and is not taken without any.
    jump_table, ///< To targets[a % size], all forward.
    call,       ///< d = function n (a, b), or function (n + c % 2 * 2) if `indirect`.
    leave,      ///< Returns the sum of the variables; a kernel stores them and ends.
    quit,       ///< Ends the thread at once.
  };
  // clang-format on
  enum class Memory : uint8_t { global, shared, local };

  struct Step {
    Op op = Op::move;
    unsigned d = 0;
    unsigned a = 0;
    unsigned b = 0;
    unsigned c = 0;
    uint32_t n = 0;
    Memory memory = Memory::global;
    bool indirect = false;
    /// The condition is that bit `bit` of variable `tested` equals `wanted`.
    bool guarded = false;
    unsigned tested = 0;
    unsigned bit = 0;
    bool wanted = false;
    std::vector<unsigned> targets;
  };

  /// Function 0 is the kernel. Odd ones take their arguments in registers, even ones in .param.
  std::vector<std::vector<Step>> functions;

  static uint32_t first_value(unsigned variable, uint32_t a, uint32_t b) {
    return a * (2 * variable + 0x9E3779B1) + b;
  }
};

RandomProgram generate_program(uint32_t seed, const RandomKernelOptions& options);
std::string print_ptx(const RandomProgram& program);

}  // namespace heddle::test
