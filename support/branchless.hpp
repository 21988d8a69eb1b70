// Choices that compile to arithmetic. The simulator's inner loops decide things that no branch
// predictor can foresee.
#pragma once

#include <concepts>

namespace heddle {

/// `condition ? a : b`.
template <std::unsigned_integral T>
constexpr T either(bool condition, T a, T b) {
  return b ^ ((a ^ b) & (T{0} - condition));
}

}  // namespace heddle
