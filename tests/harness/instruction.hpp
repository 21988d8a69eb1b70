// Runs one PTX instruction on many inputs and compares it with an oracle:
//
//   expect_instruction("add.u32 %d32, %a32, %b32", cases, [](Inputs x) { return x.a + x.b; });
//
// The sources are %a, %b, %c and %e and the results are %d and %q. A register's name ends in its
// size: 1 for a predicate, 8, 16, 32 or 64. The statement runs on the vector paths and on the
// portable one, with idle lanes scattered among the cases, whose registers must not change.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace heddle::test {

struct Inputs {
  uint64_t a = 0;
  uint64_t b = 0;
  uint64_t c = 0;
  uint64_t e = 0;
};

struct Outputs {
  Outputs(uint64_t d_bits = 0, uint64_t q_bits = 0) : d(d_bits), q(q_bits) {}

  uint64_t d;
  uint64_t q;
};

using Cases = std::vector<Inputs>;
/// Gets the inputs cut to the sizes of their registers. Its outputs are cut likewise.
using Oracle = std::function<Outputs(Inputs)>;

/// Adds a test failure if the paths differ or an idle lane changes.
std::vector<Outputs> run_instruction(const std::string& statement, const Cases& cases);
/// The %d of a single case.
uint64_t result_of(const std::string& statement, Inputs inputs);
void expect_instruction(const std::string& statement, const Cases& cases, const Oracle& oracle);

/// "error: ..." or "unsupported: ..." for a statement that is refused, and otherwise "".
std::string diagnosis_of(const std::string& statement);

/// Every pair of edge values for a and b, and then seeded random values of all lengths.
Cases integer_cases(unsigned size);

/// The low `size` bits of `value`, read as a signed or an unsigned number.
__extension__ using Big = __int128;
Big extend(uint64_t value, unsigned size, bool is_signed);
/// The nearest number that such an integer can hold.
Big clamp_to(Big value, unsigned size, bool is_signed);

struct IntegerType {
  std::string name;
  unsigned size;
  bool is_signed;

  Big operator()(uint64_t value) const { return extend(value, size, is_signed); }
};

/// The unsigned and the signed type of each size.
std::vector<IntegerType> integer_types(const std::vector<unsigned>& sizes);

/// " %d32, %a32, %b32" for the sizes {32, 32, 32}.
std::string operands(const std::vector<unsigned>& sizes);

}  // namespace heddle::test
