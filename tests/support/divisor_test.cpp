#include "support/divisor.hpp"

#include <gtest/gtest.h>

#include <heddle/bits.hpp>
#include <random>

namespace heddle {
namespace {

void expect_as_host(uint32_t value, uint64_t number) {
  const auto [quotient, remainder] = Divisor(value).divide(number);
  EXPECT_EQ(quotient, number / value) << number << " / " << value;
  EXPECT_EQ(remainder, number % value) << number << " % " << value;
}

// A reciprocal that is too coarse shows first just below the largest multiple.
TEST(Divisor, IsExactAtTheEndsOfItsRange) {
  for (const uint32_t value : {1U, 2U, 3U, 7U, 48U, 64U, 641U, 1U << 31, (1U << 31) + 1, ~0U}) {
    const uint64_t last_multiple = low_bits(63) / value * value;
    for (const uint64_t number : {uint64_t{0}, uint64_t{value} - 1, uint64_t{value},
                                  last_multiple - 1, last_multiple, low_bits(63)}) {
      expect_as_host(value, number);
    }
  }
}

TEST(Divisor, AgreesWithTheHostOnNumbersOfEverySize) {
  std::mt19937_64 random(1);
  const auto below_bit = [&](unsigned most) { return random() & low_bits(1 + random() % most); };
  for (int i = 0; i < 10000; ++i) {
    const uint32_t value = std::max<uint64_t>(below_bit(32), 1);
    expect_as_host(value, below_bit(63));
  }
}

}  // namespace
}  // namespace heddle
