// Floating-point results from MPFR. Values travel as doubles, which hold every format exactly.
#pragma once

#include <mpfr.h>

#include <functional>
#include <string>
#include <vector>

#include "tests/harness/instruction.hpp"

namespace heddle::test {

/// Sets its first argument from the inputs, as MPFR's functions do, and gives their ternary value.
using Computation = std::function<int(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)>;

struct Format {
  std::string name;
  int exponent_bits;
  int fraction_bits;

  unsigned size() const { return 1 + exponent_bits + fraction_bits; }
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }

  double value(uint64_t encoding) const;
  /// Of a value that the format holds. A NaN is all ones but the sign.
  uint64_t encoding(double value) const;
  double flush(double value) const;

  /// The exact result, rounded once to this format with its subnormals and its overflow. If it
  /// `flushes`, it is rounded to full precision and then what is below the normal range is zero.
  double round(const Computation& computation, mpfr_rnd_t rounding, double a, double b = 0,
               double c = 0, bool flushes = false) const;
  double round(double value, mpfr_rnd_t rounding) const;

  /// Every pair of edge values, and then seeded values that favour ties and cancellation.
  const Cases& cases() const;
  /// The same, with a second value above the first.
  Cases pair_cases() const;
};

extern const Format kF16;
extern const Format kBf16;
extern const Format kF32;
extern const Format kF64;

struct RoundingMode {
  std::string modifier;
  mpfr_rnd_t mpfr;
};

/// .rn, .rz, .rm and .rp.
extern const std::vector<RoundingMode> kRoundings;

/// What .sat does.
double saturate(double value);

/// An oracle for a pair of `size`-bit values, from one for a single value.
Oracle on_pairs(unsigned size, const Oracle& single);

}  // namespace heddle::test
