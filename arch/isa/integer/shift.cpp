// Shifts: shl, shr and the funnel shift shf. An amount past the width shifts every bit out.
#include "arch/isa/forms.hpp"
#include "arch/isa/integer/words.hpp"

namespace heddle::isa {
namespace {

template <class T>
T shr(T a, Word amount) {
  const T shifted = a >> std::min(amount, kBitsOf<T> - 1);
  return std::is_signed_v<T> ? shifted : shifted & mask_if<T>(amount < kBitsOf<T>);
}

template <bool kLeft, bool kClamps>
Word shf(Word low, Word high, Word amount) {
  const Word n = kClamps ? std::min(amount, 32U) : amount % 32;
  return kLeft ? shl(high, n) | shr(low, 32 - n) : shl(high, 32 - n) | shr(low, n);
}

void decode_shl(Decoder& d) {
  const Type type = d.take_type(kBitTypes);
  bind_operands(d, type, {type, Type::u32});
  implement(d, by_size(type, [&]<class T>(T) { return lanewise<shl<T>>(d); }));
}

void decode_shr(Decoder& d) {
  const Type type = d.take_type(kBitTypes | kIntegerTypes);
  bind_operands(d, type, {type, Type::u32});
  implement(d, by_integer_type(type, [&]<class T>(T) { return lanewise<shr<T>>(d); }));
}

void decode_shf(Decoder& d) {
  const bool left = d.require_one_of({"l", "r"}) == 0;
  const bool clamps = d.require_one_of({"clamp", "wrap"}) == 0;
  const Type type = d.take_type({Type::b32});
  bind_operands(d, type, {type, type, Type::u32});
  if (left)
    return implement(d, clamps ? lanewise<shf<true, true>>(d) : lanewise<shf<true, false>>(d));
  implement(d, clamps ? lanewise<shf<false, true>>(d) : lanewise<shf<false, false>>(d));
}

const Opcode kShl{"shl", decode_shl, "Logic and shift", ".b16 .b32 .b64"};
const Opcode kShr{"shr", decode_shr, "Logic and shift", "16, 32 and 64 bits, signed or not"};
const Opcode kShf{"shf", decode_shf, "Logic and shift", ".b32; .l .r, .clamp .wrap"};

}  // namespace
}  // namespace heddle::isa
