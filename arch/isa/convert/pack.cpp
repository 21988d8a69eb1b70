// cvt.pack saturates two integers and shifts them into the low end of a word.
#include "arch/isa/forms.hpp"
#include "arch/isa/integer/words.hpp"

namespace heddle::isa {
namespace {

struct Packing {
  uint8_t size;
  bool is_signed;
};

Word pack(Packing mode, int32_t a, int32_t b, Word c) {
  const auto narrow = [&](int64_t value) { return saturate(value, mode.size, mode.is_signed); };
  const auto rest = static_cast<Word>(uint64_t{c} << (2 * mode.size));
  return with_field(with_field(rest, 1, mode.size, narrow(a)), 0, mode.size, narrow(b));
}

void decode_pack(Decoder& d) {
  d.require_one_of({"sat"});
  const Type to = d.take_type(
      {Type::u16, Type::s16, Type::u8, Type::s8, Type::u4, Type::s4, Type::u2, Type::s2});
  const Type from = d.take_type({Type::s32});
  bind_operands(d, Type::u32, {from, from});
  if (bits(to) == 16) {
    d.constant(0);
  } else {
    d.source(3, d.take_type({Type::b32}));
  }
  set_mode(d, Packing{static_cast<uint8_t>(bits(to)), is_signed(to)});
  implement(d, each_lane<pack>);
}

const Opcode kPack{"cvt.pack", decode_pack, "Conversion", ".sat from .s32 to 2, 4, 8 or 16 bits"};

}  // namespace
}  // namespace heddle::isa
