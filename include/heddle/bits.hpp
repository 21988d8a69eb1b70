// Small integer helpers.
#pragma once

#include <bit>
#include <cstdint>

namespace heddle {

constexpr uint64_t ceil_div(uint64_t value, uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr uint64_t round_up(uint64_t value, uint64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// A word with its lowest `count` bits set, for `count` from 0 to 64.
constexpr uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

/// The high bits are the well-mixed ones.
constexpr uint64_t fibonacci_hash(uint64_t value) { return value * 0x9E3779B97F4A7C15; }

/// The positions of a word's set bits, lowest first: for (unsigned bit : SetBits(word)).
class SetBits {
 public:
  constexpr explicit SetBits(uint64_t word) : word_(word) {}

  constexpr SetBits begin() const { return *this; }
  static constexpr SetBits end() { return SetBits(0); }
  constexpr unsigned operator*() const { return std::countr_zero(word_); }
  constexpr void operator++() { word_ &= word_ - 1; }
  constexpr bool operator==(const SetBits&) const = default;

 private:
  uint64_t word_;
};

}  // namespace heddle
