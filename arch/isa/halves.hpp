// 64-bit integers as the two words in which they lie. A function of these works on whole rows,
// where one of uint64_t would first have to interleave them.
#pragma once

#include <array>

#include "arch/program/types.hpp"

namespace heddle::isa {

/// The low word first.
using Halves = std::array<Word, 2>;

constexpr Halves add_halves(Halves a, Halves b) {
  return {a[0] + b[0], a[1] + b[1] + (a[0] + b[0] < a[0] ? 1 : 0)};
}
constexpr Halves subtract_halves(Halves a, Halves b) {
  return {a[0] - b[0], a[1] - b[1] - (a[0] < b[0] ? 1 : 0)};
}

}  // namespace heddle::isa
