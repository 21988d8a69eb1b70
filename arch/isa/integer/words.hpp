// Integer helpers: wider types, fields of a word, and saturation.
#pragma once

#include <algorithm>
#include <cstdint>
#include <heddle/bits.hpp>
#include <type_traits>

#include "arch/program/types.hpp"

namespace heddle::isa {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

template <class T>
inline constexpr unsigned kBitsOf = 8 * sizeof(T);

template <class T>
using Unsigned = std::make_unsigned_t<T>;

/// The type of twice the size and the same signedness.
template <class T>
using Wide =
    std::conditional_t<std::is_signed_v<T>,
                       std::conditional_t<sizeof(T) == 8, Int128,
                                          std::conditional_t<sizeof(T) == 4, int64_t, int32_t>>,
                       std::conditional_t<sizeof(T) == 8, Uint128,
                                          std::conditional_t<sizeof(T) == 4, uint64_t, uint32_t>>>;

/// The low or the high half of a product.
template <class T, bool kHigh>
constexpr Unsigned<T> half_product(T a, T b) {
  return static_cast<Unsigned<T>>(Wide<T>{a} * Wide<T>{b} >> (kHigh ? kBitsOf<T> : 0));
}

/// An amount past the width shifts every bit out.
template <class T>
T shl(T a, Word amount) {
  return a << (amount % kBitsOf<T>)&-T{amount < kBitsOf<T>};
}

/// The `index`-th field of `size` bits, at most 63, extended by its sign or by zeros.
constexpr int64_t field(uint64_t packed, unsigned index, unsigned size, bool is_signed) {
  const uint64_t sign = uint64_t{is_signed} << (size - 1);
  return static_cast<int64_t>(((packed >> (index * size) & low_bits(size)) ^ sign) - sign);
}

/// `word` with its `index`-th field of `size` bits replaced by the low bits of `value`.
constexpr Word with_field(Word word, unsigned index, unsigned size, int64_t value) {
  const auto mask = static_cast<Word>(low_bits(size) << (index * size));
  return (word & ~mask) | (static_cast<Word>(value) << (index * size) & mask);
}

/// The nearest value that an integer of `size` bits can hold. `T` must be signed and wider.
template <class T>
constexpr T saturate(T value, unsigned size, bool is_signed) {
  const T limit = T{1} << (size - is_signed);
  return std::clamp<T>(value, is_signed ? -limit : 0, limit - 1);
}

}  // namespace heddle::isa
