// The two 16-bit formats. Their conversions have no branches, so loops over lanes vectorise.
#pragma once

#include <algorithm>
#include <bit>

#include "arch/isa/lanewise.hpp"

namespace heddle::isa {

inline constexpr Word kSignBit = 0x80000000;
inline constexpr Word kInfinityBits = 0x7f800000;

/// IEEE binary16, PTX's .f16.
struct Half {
  static constexpr Word kExponentMask = 0x7c00;
  /// The least number that full precision rounds to a normal one.
  static constexpr float kRoundsToNormal = 0x1.ffep-15F;

  static Half low(Word pair) { return {pair & 0xffff}; }
  static Half high(Word pair) { return {pair >> 16}; }

  /// Rounds to nearest even. Every NaN becomes the canonical one.
  static Half nearest(float value) {
    const Word magnitude = std::bit_cast<Word>(value) & ~kSignBit;
    const Word normal = (magnitude - kRebias + 0xfff + (magnitude >> 13 & 1)) >> 13;
    // The last place of 0.5 is that of a subnormal half, so the host's adder does the rounding.
    const Word subnormal =
        std::bit_cast<Word>(std::bit_cast<float>(magnitude) + 0.5F) - std::bit_cast<Word>(0.5F);
    const Word rounded = choose(magnitude < std::bit_cast<Word>(0x1p-14F), subnormal,
                                std::min(normal, kExponentMask));
    const Word sign = std::bit_cast<Word>(value) >> 16 & 0x8000;
    return {choose<Word>(magnitude > kInfinityBits, 0x7fff, sign | rounded)};
  }

  float value() const {
    const Word exponent = bits & kExponentMask;
    const Word normal = ((bits & 0x7fff) << 13) + kRebias;
    const float subnormal = static_cast<float>(static_cast<int32_t>(bits & 0x3ff)) * 0x1p-24F;
    const Word magnitude = choose(exponent == 0, std::bit_cast<Word>(subnormal), normal) |
                           (mask_if(exponent == kExponentMask) & kInfinityBits);
    return std::bit_cast<float>((bits & 0x8000) << 16 | magnitude);
  }

  Word bits = 0;

 private:
  static constexpr Word kRebias = (127 - 15) << 23;
};

/// The top half of a float, PTX's .bf16.
struct BFloat {
  static constexpr Word kExponentMask = 0x7f80;
  static constexpr float kRoundsToNormal = 0x1.ffp-127F;

  static BFloat low(Word pair) { return {pair & 0xffff}; }
  static BFloat high(Word pair) { return {pair >> 16}; }

  /// Rounds to nearest even. Every NaN becomes the canonical one.
  static BFloat nearest(float value) {
    const auto wide = std::bit_cast<Word>(value);
    const Word rounded = (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
    return {choose<Word>((wide & ~kSignBit) > kInfinityBits, 0x7fff, rounded)};
  }

  float value() const { return std::bit_cast<float>(bits << 16); }

  Word bits = 0;
};

template <class T>
concept HalfFormat = std::is_same_v<T, Half> || std::is_same_v<T, BFloat>;

template <HalfFormat T>
struct Codec<T> {
  static constexpr unsigned kWords = 1;

  static T read(const Word* const* rows, size_t lane) { return T::low(rows[0][lane]); }
  static void split(T value, Word* words) { words[0] = value.bits; }
};

inline bool is_bfloat(Type type) { return type == Type::bf16 || type == Type::bf16x2; }

/// Calls `pick` with a value of the element type of .f16, .bf16 or one of their pairs.
template <class Pick>
Handler by_half_format(Type type, const Pick& pick) {
  return is_bfloat(type) ? pick(BFloat{}) : pick(Half{});
}

}  // namespace heddle::isa
