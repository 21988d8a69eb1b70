// A number that many others are divided by. A product and a shift take a fraction of the time of
// the host's division (Granlund and Montgomery, PLDI 1994).
#pragma once

#include <bit>
#include <cstdint>

namespace heddle {

class Divisor {
 public:
  struct Division {
    uint64_t quotient;
    uint32_t remainder;
  };

  /// `value` is at least 1.
  constexpr explicit Divisor(uint32_t value = 1)
      : value_(value),
        shift_(std::bit_width(value - 1)),
        reciprocal_(((__uint128_t{1} << (63 + shift_)) + value - 1) / value) {}

  constexpr uint32_t value() const { return value_; }

  /// `number` is below 2^63.
  constexpr Division divide(uint64_t number) const {
    const uint64_t quotient =
        static_cast<uint64_t>(__uint128_t{2 * number} * reciprocal_ >> 64) >> shift_;
    return {quotient, static_cast<uint32_t>(number - quotient * value_)};
  }

 private:
  uint32_t value_;
  uint32_t shift_;
  uint64_t reciprocal_;
};

}  // namespace heddle
