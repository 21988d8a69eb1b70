// Fast handlers for every conversion whose source a float holds exactly, and whose result fits a
// word. They have no branches, so loops over lanes vectorise. general.cpp defines their meaning.
// GCC would keep a const struct in memory, and then give up on the loop.
#include "arch/isa/convert/conversion.hpp"
#include "arch/isa/convert/single.hpp"
#include "arch/isa/float/format.hpp"

namespace heddle::isa {
namespace {

/// A Conversion with its types spelled out in numbers. An integer has a sign bit or none in place
/// of an exponent, and its other bits in place of a fraction. GCC vectorises no bit field.
class Passage {
 public:
  enum Flag : uint8_t { kToIntegral = 25, kFtz, kSat, kRelu, kSatfinite, kToTf32 };

  Passage() = default;
  explicit Passage(Conversion c)
      : bits_(pack(c.from) | pack(c.to) << kTo | static_cast<Word>(c.rounding) << kRounding |
              c.to_integral << kToIntegral | c.ftz << kFtz | c.sat << kSat | c.relu << kRelu |
              c.satfinite << kSatfinite | (c.to == Type::tf32) << kToTf32) {}

  FloatFormat from() const { return unpack(bits_); }
  FloatFormat to() const { return unpack(bits_ >> kTo); }
  Rounding rounding() const { return static_cast<Rounding>(bits_ >> kRounding & 7); }
  /// 1 or 0.
  Word has(Flag flag) const { return bits_ >> flag & 1; }

  FloatMode mode() const { return {rounding(), has(kFtz) != 0, has(kSat) != 0, has(kRelu) != 0}; }
  Word if_rounds(Rounding wanted) const { return mask_if(rounding() == wanted); }

 private:
  static constexpr unsigned kTo = 11;
  static constexpr unsigned kRounding = 22;

  static Word pack(Type type) {
    const FloatFormat format = is_float(type)
                                   ? FloatFormat::of(type)
                                   : FloatFormat{is_signed(type), bits(type) - is_signed(type)};
    return format.exponent_bits | format.fraction_bits << 4 | Word{format.has_infinity} << 10;
  }
  static FloatFormat unpack(Word word) {
    return {word & 15, word >> 4 & 63, (word >> 10 & 1) != 0};
  }

  Word bits_;
};

constexpr Word kFractionBits = 23;
constexpr Word kBias = 127;

float read_float(Passage passage, Word encoding) {
  FloatFormat format = passage.from();
  const Word magnitude = encoding & static_cast<Word>(format.sign_bit() - 1);
  const auto overflow = static_cast<Word>(format.overflow());
  // The product corrects the bias, and makes a subnormal number normal.
  const float finite = std::bit_cast<float>(magnitude << (kFractionBits - format.fraction_bits)) *
                       std::bit_cast<float>((2 * kBias - format.bias()) << kFractionBits);
  const Word special = kInfinityBits | Word{magnitude > overflow - !format.has_infinity};
  const Word sign = encoding << (32 - format.size()) & kSignBit;
  return std::bit_cast<float>(sign |
                              choose(magnitude < overflow, std::bit_cast<Word>(finite), special));
}

/// Beyond 24 bits it serves only .f16, which overflows long before.
float read_integer(Passage passage, Word word) {
  Extension extension{
      static_cast<uint8_t>(32 - passage.from().exponent_bits - passage.from().fraction_bits),
      passage.from().exponent_bits != 0};
  const Word limit = mask_if(extension.is_signed) | Word{1} << 30;
  return static_cast<float>(static_cast<int32_t>(std::min(extension(word), limit)));
}

/// As FloatFormat::encode, for the magnitude of a finite float. An overflow gives at least the
/// encoding of one.
Word round_magnitude(Passage passage, Word magnitude, Word is_outward) {
  FloatFormat format = passage.to();
  const Word exponent = std::max(magnitude >> kFractionBits, 1U);
  const Word least_exponent = kBias + 1 - format.bias();
  const Word kept_exponent = std::max(exponent, least_exponent);
  // With a zero after it there is always a bit to shift out. 26 places leave less than a half.
  const Word significand = 2 * (magnitude - ((exponent - 1) << kFractionBits));
  const Word shift =
      std::min(kFractionBits + 1 - format.fraction_bits + kept_exponent - exponent, 26U);
  const Word half = Word{1} << (shift - 1);
  const Word increment =
      (passage.if_rounds(Rounding::nearest_even) & (half - 1 + (significand >> shift & 1))) |
      (passage.if_rounds(Rounding::nearest_away) & half) | (is_outward & (2 * half - 1));
  return ((kept_exponent - least_exponent) << format.fraction_bits) +
         ((significand + increment) >> shift);
}

Word write_float(Passage passage, float source) {
  FloatFormat format = passage.to();
  FloatMode mode = passage.mode();
  const float input = mode.input(source);
  const auto bits = std::bit_cast<Word>(mode.clamp(
      choose(passage.has(Passage::kToIntegral) != 0, integral(mode.rounding, input), input)));
  const Word magnitude = bits & ~kSignBit;
  const Word is_outward =
      choose(bits != magnitude, passage.if_rounds(Rounding::down), passage.if_rounds(Rounding::up));
  const Word may_overflow = is_outward | passage.if_rounds(Rounding::nearest_even) |
                            passage.if_rounds(Rounding::nearest_away) |
                            mask_if(magnitude == kInfinityBits);
  const auto overflow = static_cast<Word>(format.overflow());
  const Word most = overflow - 1 + (may_overflow & (passage.has(Passage::kSatfinite) ^ 1U));
  const Word number = (bits & kSignBit) >> (32 - format.size()) |
                      std::min(round_magnitude(passage, magnitude, is_outward), most);
  return choose(magnitude > kInfinityBits, static_cast<Word>(format.canonical_nan()), number);
}

Word write_integer(Passage passage, float source) {
  const auto most = static_cast<int32_t>((Word{1} << passage.to().fraction_bits) - 1);
  const int32_t least = ~most & mask_if<int32_t>(passage.to().exponent_bits != 0);
  return std::min(std::max(to_s32(passage.mode(), source), least), most);
}

Word between_floats(Passage passage, Word a) {
  const Word shift = kTf32Shift * passage.has(Passage::kToTf32);
  const Word is_cut =
      passage.if_rounds(Rounding::nearest_away) & mask_if((a & ~kSignBit) > kInfinityBits);
  return choose(is_cut != 0, (a >> shift) - passage.has(Passage::kSatfinite),
                write_float(passage, read_float(passage, a)))
         << shift;
}

Word float_to_word(Passage passage, Word a) {
  return write_integer(passage, read_float(passage, a));
}
Word word_to_float(Passage passage, Word a) {
  return write_float(passage, read_integer(passage, a));
}

Word two_to_pair(Passage passage, Word high, Word low) {
  return write_float(passage, read_float(passage, high)) << passage.to().size() |
         write_float(passage, read_float(passage, low));
}

Word pair_to_pair(Passage passage, Word a) {
  return two_to_pair(passage, a >> passage.from().size(), a);
}

bool passes_through_single(Conversion c) {
  if (bits(c.from) > 32 || bits(c.to) > 32) return false;
  if (!is_float(c.from)) return is_float(c.to) && (bits(c.from) <= 16 || c.to == Type::f16);
  const bool is_beyond_s32 = c.to == Type::u32;
  const bool flushes_result = c.to == Type::f32 && c.ftz;
  return !is_beyond_s32 && !flushes_result;
}

}  // namespace

Handler conversion_via_single(Decoder& d, Conversion c) {
  if (!passes_through_single(c)) return nullptr;
  set_mode(d, Passage(c));
  if (kPairTypes.has(c.from)) return lanewise<pair_to_pair>(d);
  if (kPairTypes.has(c.to)) return lanewise<two_to_pair>(d);
  if (!is_float(c.from)) return lanewise<word_to_float>(d);
  return is_float(c.to) ? lanewise<between_floats>(d) : lanewise<float_to_word>(d);
}

}  // namespace heddle::isa
