#include "modules/memory/cache/set_index.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace heddle {
namespace {

struct Named {
  std::string_view name;
  const char* help;
};

/// In the order of SetIndex::Function.
constexpr std::array<Named, 4> kFunctions{{
    {"hash", "Modulo, rotated by a multiplicative hash of the bits above"},
    {"modulo", "The line's number modulo the sets"},
    {"xor", "The index bits, XOR the bits just above them"},
    {"polynomial", "The line's number modulo an irreducible polynomial (Rau, ISCA 1991)"},
}};

/// Of polynomials over GF(2), in which subtraction is XOR.
uint64_t polynomial_remainder(uint64_t dividend, uint64_t divisor) {
  while (std::bit_width(dividend) >= std::bit_width(divisor)) {
    dividend ^= divisor << (std::bit_width(dividend) - std::bit_width(divisor));
  }
  return dividend;
}

bool is_irreducible(uint32_t polynomial, unsigned degree) {
  for (uint32_t factor = 2; factor < 2U << degree / 2; ++factor) {
    if (polynomial_remainder(polynomial, factor) == 0) return false;
  }
  return true;
}

/// Leaves out x itself, which would ignore every bit but the lowest.
uint32_t first_irreducible(unsigned degree) {
  uint32_t polynomial = 1U << degree | 1;
  while (!is_irreducible(polynomial, degree)) polynomial += 2;
  return polynomial;
}

}  // namespace

std::vector<Choice> SetIndex::choices() {
  std::vector<Choice> all;
  all.reserve(kFunctions.size());
  for (const auto& [name, help] : kFunctions) all.push_back({std::string(name), help});
  return all;
}

SetIndex::SetIndex(std::string_view function)
    : function_(static_cast<Function>(std::ranges::find(kFunctions, function, &Named::name) -
                                      kFunctions.begin())),
      spread_(1) {}

void SetIndex::resize(uint32_t sets) {
  spread_ = Spread(sets, function_ == Function::hash);
  if (function_ == Function::polynomial) polynomial_ = first_irreducible(std::countr_zero(sets));
}

uint32_t SetIndex::mix_bits(Line line) const {
  const auto [set, round] = spread_(line);
  const unsigned bits = std::countr_zero(sets());
  switch (function_) {
    case Function::bitwise_xor:
      return set ^ (round & low_bits(bits));
    case Function::polynomial:
      return set ^ polynomial_remainder(round << bits, polynomial_);
    default:
      return set;
  }
}

}  // namespace heddle
