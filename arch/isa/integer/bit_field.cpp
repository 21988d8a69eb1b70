// Bit fields: bfe, bfi, szext and bmsk.
#include "arch/isa/forms.hpp"
#include "arch/isa/integer/words.hpp"

namespace heddle::isa {
namespace {

/// The lowest `count` bits, for any count.
template <class T>
T ones(Word count) {
  return ~(~T{0} << (count % kBitsOf<T>)) | mask_if<T>(count >= kBitsOf<T>);
}

/// The low `length` bits of `a`, extended as `T` is. No bits give 0.
template <class T>
Unsigned<T> extend(Unsigned<T> a, Word length) {
  const auto mask = ones<Unsigned<T>>(length);
  const Unsigned<T> sign = std::is_signed_v<T> ? mask ^ (mask >> 1) : 0;
  return ((a & mask) ^ sign) - sign;
}

template <class T>
Unsigned<T> bfe(T a, Word position, Word length) {
  position &= 0xff;
  // Past the top bit lie copies of the sign, or zeros.
  const T shifted = a >> std::min(position, kBitsOf<T> - 1);
  const T kept = mask_if<T>(std::is_signed_v<T> || position < kBitsOf<T>);
  return extend<T>(shifted & kept, length & 0xff);
}

template <class T>
T bfi(T a, T b, Word position, Word length) {
  position &= 0xff;
  const T mask = ones<T>(position + (length & 0xff)) & ~ones<T>(position);
  return (b & ~mask) | (a << (position % kBitsOf<T>)&mask);
}

struct Amount {
  bool clamps;

  Word operator()(Word value) const { return clamps ? std::min(value, 32U) : value % 32; }
};

Amount take_amount(Decoder& d) { return {d.require_one_of({"clamp", "wrap"}) == 0}; }

template <class T>
Word szext(Amount amount, Word a, Word length) {
  return extend<T>(a, amount(length));
}

Word bmsk(Amount amount, Word position, Word length) {
  return ones<Word>(amount(position) + amount(length)) & ~ones<Word>(amount(position));
}

/// Volta has no field instructions: a field takes a shift and a mask for each word.
Cost field_cost(Type type) { return {Pipe::integer, static_cast<uint16_t>(2 * words(type))}; }

void decode_bfe(Decoder& d) {
  const Type type = d.take_type({Type::u32, Type::s32, Type::u64, Type::s64});
  bind_operands(d, type, {type, Type::u32, Type::u32});
  implement(d, by_long_type(type, [&]<class T>(T) { return lanewise<bfe<T>>(d); }),
            field_cost(type));
}

void decode_bfi(Decoder& d) {
  const Type type = d.take_type({Type::b32, Type::b64});
  bind_operands(d, type, {type, type, Type::u32, Type::u32});
  implement(d, by_size(type, [&]<class T>(T) { return lanewise<bfi<T>>(d); }), field_cost(type));
}

void decode_szext(Decoder& d) {
  set_mode(d, take_amount(d));
  const Type type = d.take_type(kWordTypes);
  bind_operands(d, type, {type, Type::u32});
  implement(d, is_signed(type) ? each_lane<szext<int32_t>> : each_lane<szext<Word>>);
}

void decode_bmsk(Decoder& d) {
  set_mode(d, take_amount(d));
  bind_operands(d, d.take_type({Type::b32}), 2);
  implement(d, each_lane<bmsk>);
}

const Opcode kBfe{"bfe", decode_bfe, "Integer", "32 and 64 bits, signed or not"};
const Opcode kBfi{"bfi", decode_bfi, "Integer", ".b32 .b64"};
const Opcode kSzext{"szext", decode_szext, "Integer", ".u32 .s32; .clamp .wrap"};
const Opcode kBmsk{"bmsk", decode_bmsk, "Integer", ".b32; .clamp .wrap"};

}  // namespace
}  // namespace heddle::isa
