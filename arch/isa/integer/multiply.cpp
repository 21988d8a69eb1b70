// Integer products: mul, mad, their 24-bit forms, and the dot products dp2a and dp4a.
#include "arch/isa/forms.hpp"
#include "arch/isa/integer/words.hpp"
#include "arch/isa/overloaded.hpp"

namespace heddle::isa {
namespace {

enum class Part : uint8_t { lo, hi, wide };

template <class T>
T mul_lo(T a, T b) {
  return a * b;
}

template <class T>
T mad_lo(T a, T b, T c) {
  return a * b + c;
}

template <class T>
Unsigned<T> mad_hi(T a, T b, Unsigned<T> c) {
  return half_product<T, true>(a, b) + c;
}

Word mad_hi_saturated(int32_t a, int32_t b, int32_t c) {
  return saturate((int64_t{a} * b >> 32) + c, 32, true);
}

template <class T>
Wide<T> mul_wide(T a, T b) {
  return Wide<T>{a} * Wide<T>{b};
}

template <class T>
Unsigned<Wide<T>> mad_wide(T a, T b, Unsigned<Wide<T>> c) {
  return mul_wide(a, b) + c;
}

template <class Pick>
Handler by_short_type(Type type, const Pick& pick) {
  if (bits(type) == 16) return is_signed(type) ? pick(int16_t{}) : pick(uint16_t{});
  return is_signed(type) ? pick(int32_t{}) : pick(uint32_t{});
}

Type result_type(const Decoder& d, Type type, Part part) {
  if (part != Part::wide) return type;
  if (bits(type) == 64) d.fail(".wide needs a type of 16 or 32 bits");
  if (bits(type) == 16) return is_signed(type) ? Type::s32 : Type::u32;
  return is_signed(type) ? Type::s64 : Type::u64;
}

/// A 64-bit product is built from three 32-bit ones, or from four and their carries.
Cost product_cost(Type type, Part part) {
  if (bits(type) < 64) return {};
  return {Pipe::integer, static_cast<uint16_t>(part == Part::lo ? 3 : 6)};
}

Handler mul_handler(const Decoder& d, Type type, Part part) {
  if (part == Part::lo) return by_size(type, [&]<class T>(T) { return lanewise<mul_lo<T>>(d); });
  if (part == Part::wide) {
    return by_short_type(type, [&]<class T>(T) { return lanewise<mul_wide<T>>(d); });
  }
  return by_integer_type(type, [&]<class T>(T) -> Handler {
    if constexpr (sizeof(T) == 4) return lanewise<half_product<T, true>>(d);
    return each_lane<half_product<T, true>>;
  });
}

Handler mad_handler(const Decoder& d, Type type, Part part) {
  if (part == Part::lo) return by_size(type, [&]<class T>(T) { return lanewise<mad_lo<T>>(d); });
  if (part == Part::wide) {
    return by_short_type(type, [&]<class T>(T) { return lanewise<mad_wide<T>>(d); });
  }
  return by_integer_type(type, []<class T>(T) -> Handler { return each_lane<mad_hi<T>>; });
}

struct Product24 {
  bool is_signed;
  bool high;
  bool saturates;
};

Word mad24(Product24 mode, Word a, Word b, int32_t c) {
  const int64_t product = field(a, 0, 24, mode.is_signed) * field(b, 0, 24, mode.is_signed);
  const int64_t sum = (mode.high ? product >> 16 : product) + c;
  return mode.saturates ? saturate(sum, 32, true) : sum;
}

template <bool kAdds>
void decode_product24(Decoder& d) {
  const bool high = d.require_one_of({"lo", "hi"}) == 1;
  const Type type = d.take_type(kWordTypes);
  set_mode(d,
           Product24{is_signed(type), high, take_if(d, "sat", kAdds && high && is_signed(type))});
  bind_operands(d, type, kAdds ? 3 : 2);
  if (!kAdds) d.constant(0);
  // Since Fermi there is no 24-bit multiplier, so the operands must first be extended.
  implement(d, each_lane<mad24>, {Pipe::integer, 3});
}

struct DotProduct {
  bool a_signed;
  bool b_signed;
  uint8_t b_shift;
};

template <unsigned kTerms>
Word dot_product(DotProduct mode, Word a, Word b, Word c) {
  const auto element = [](Word word, unsigned index, unsigned size, bool is_signed) {
    const Word sign = Word{is_signed} << (size - 1);
    return ((word >> (index * size) & static_cast<Word>(low_bits(size))) ^ sign) - sign;
  };
  unrolled<kTerms>([&](unsigned i) {
    c +=
        element(a, i, 32 / kTerms, mode.a_signed) * element(b >> mode.b_shift, i, 8, mode.b_signed);
  });
  return c;
}

template <unsigned kTerms>
void decode_dot_product(Decoder& d) {
  const uint8_t b_shift = kTerms == 2 ? 16 * d.require_one_of({"lo", "hi"}) : 0;
  const Type a = d.take_type(kWordTypes);
  const Type b = d.take_type(kWordTypes);
  set_mode(d, DotProduct{is_signed(a), is_signed(b), b_shift});
  bind_operands(d, Type::u32, 3);
  implement(d, lanewise<dot_product<kTerms>>(d));
}

const Opcode kMul24{"mul24", decode_product24<false>, "Integer", ".u32 .s32; .lo .hi"};
const Opcode kMad24{"mad24", decode_product24<true>, "Integer", ".u32 .s32; .lo .hi .sat"};
const Opcode kDp2a{"dp2a", decode_dot_product<2>, "Integer", ".u32 .s32; .lo .hi"};
const Opcode kDp4a{"dp4a", decode_dot_product<4>, "Integer", ".u32 .s32"};

}  // namespace

void decode_integer_mul(Decoder& d) {
  const Type type = d.take_type(kIntegerTypes);
  const auto part = static_cast<Part>(d.require_one_of({"lo", "hi", "wide"}));
  bind_operands(d, result_type(d, type, part), {type, type});
  implement(d, mul_handler(d, type, part), product_cost(type, part));
}

void decode_integer_mad(Decoder& d) {
  if (d.take("cc")) return decode_mad_cc(d);
  const Type type = d.take_type(kIntegerTypes);
  const auto part = static_cast<Part>(d.require_one_of({"lo", "hi", "wide"}));
  const Type result = result_type(d, type, part);
  bind_operands(d, result, {type, type, result});
  const bool saturates = take_if(d, "sat", type == Type::s32 && part == Part::hi);
  implement(d, saturates ? each_lane<mad_hi_saturated> : mad_handler(d, type, part),
            product_cost(type, part));
}

}  // namespace heddle::isa
