// 64-bit integers as the two words in which they lie. A function of these works on whole rows,
// where one of uint64_t would first have to interleave them.
#pragma once

#include <array>
#include <type_traits>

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
/// `Factor` is int32_t or uint32_t.
template <class Factor>
constexpr Halves multiply_wide(Factor a, Factor b) {
  using Product = std::conditional_t<std::is_signed_v<Factor>, int64_t, uint64_t>;
  return {static_cast<Word>(a) * static_cast<Word>(b), static_cast<Word>(Product{a} * b >> 32)};
}

}  // namespace heddle::isa
