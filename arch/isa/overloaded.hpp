// The opcodes that name both an integer and a floating-point instruction. Each family defines its
// side, and overloaded.cpp registers the opcode and chooses by type.
#pragma once

#include "arch/isa/decoder.hpp"

namespace heddle::isa {

void decode_integer_add(Decoder& d);
void decode_integer_sub(Decoder& d);
void decode_integer_mul(Decoder& d);
void decode_integer_mad(Decoder& d);
void decode_integer_div(Decoder& d);
void decode_integer_neg(Decoder& d);
void decode_integer_abs(Decoder& d);
void decode_integer_min(Decoder& d);
void decode_integer_max(Decoder& d);

/// The forms with .cc, which start a carry chain.
void decode_add_cc(Decoder& d);
void decode_sub_cc(Decoder& d);
void decode_mad_cc(Decoder& d);

void decode_float_add(Decoder& d);
void decode_float_sub(Decoder& d);
void decode_float_mul(Decoder& d);
void decode_float_mad(Decoder& d);
void decode_float_div(Decoder& d);
void decode_float_neg(Decoder& d);
void decode_float_abs(Decoder& d);
void decode_float_min(Decoder& d);
void decode_float_max(Decoder& d);

}  // namespace heddle::isa
