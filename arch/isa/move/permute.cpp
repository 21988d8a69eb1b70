// prmt picks four of the eight bytes of two registers.
#include "arch/isa/forms.hpp"

namespace heddle::isa {
namespace {

/// Each hexadecimal digit of `control` picks a byte. Its top bit spreads that byte's sign instead.
Word permute(Word a, Word b, Word control) {
  Word result = 0;
  unrolled<4>([&](unsigned i) {
    const Word digit = control >> (4 * i);
    const Word byte = choose((digit & 4) != 0, b, a) >> (8 * (digit & 3));
    result |= (choose((digit & 8) != 0, 0 - (byte >> 7 & 1), byte) & 0xff) << (8 * i);
  });
  return result;
}

/// Each named mode is four fixed controls, of which the low bits of c choose one.
constexpr std::array<std::array<Word, 4>, 6> kControls = {{
    {0x3210, 0x4321, 0x5432, 0x6543},  // .f4e
    {0x5670, 0x6701, 0x7012, 0x0123},  // .b4e
    {0x0000, 0x1111, 0x2222, 0x3333},  // .rc8
    {0x3210, 0x3211, 0x3222, 0x3333},  // .ecl
    {0x0000, 0x1110, 0x2210, 0x3210},  // .ecr
    {0x1010, 0x3232, 0x1010, 0x3232},  // .rc16
}};

Word permute_by_mode(Mode mode, Word a, Word b, Word c) {
  return permute(a, b, kControls[mode.bits][c & 3]);
}

void decode_prmt(Decoder& d) {
  const std::optional<unsigned> mode = d.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  set_mode(d, Mode{mode.value_or(0)});
  bind_operands(d, d.take_type({Type::b32}), 3);
  implement(d, mode ? each_lane<permute_by_mode> : lanewise<permute>(d));
}

const Opcode kPrmt{"prmt", decode_prmt, "Data movement", ".b32; .f4e .b4e .rc8 .ecl .ecr .rc16"};

}  // namespace
}  // namespace heddle::isa
