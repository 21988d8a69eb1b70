#include "arch/isa/overloaded.hpp"

#include "arch/isa/forms.hpp"

namespace heddle::isa {
namespace {

template <Opcode::Decode kInteger, Opcode::Decode kFloat>
void by_family(Decoder& d) {
  const std::optional<Type> type = peek_type(d);
  if (!type) d.fail("expected a type, such as .s32 or .f32");
  (is_float(*type) ? kFloat : kInteger)(d);
}

constexpr std::string_view kFamily = "Integer and floating point";

const Opcode kAdd{"add", by_family<decode_integer_add, decode_float_add>, kFamily,
                  "integers, .u16x2 .s16x2, floats, mixed .f32.f16; .cc .sat .ftz, all roundings"};
const Opcode kSub{"sub", by_family<decode_integer_sub, decode_float_sub>, kFamily,
                  "integers, floats, mixed .f32.f16; .cc .sat .ftz, all roundings"};
const Opcode kMul{"mul", by_family<decode_integer_mul, decode_float_mul>, kFamily,
                  "integers with .lo .hi .wide; floats with .sat .ftz, all roundings"};
const Opcode kMad{"mad", by_family<decode_integer_mad, decode_float_mad>, kFamily,
                  "integers with .lo .hi .wide .cc .sat; .f32 .f64 as fma"};
const Opcode kDiv{"div", by_family<decode_integer_div, decode_float_div>, kFamily,
                  "integers; .f32 .f64 with .approx .full .ftz, all roundings"};
const Opcode kNeg{"neg", by_family<decode_integer_neg, decode_float_neg>, kFamily,
                  "signed integers, floats; .ftz"};
const Opcode kAbs{"abs", by_family<decode_integer_abs, decode_float_abs>, kFamily,
                  "signed integers, floats; .ftz"};
constexpr std::string_view kExtremumForms =
    "integers, .u16x2 .s16x2, floats; .relu .ftz .NaN .xorsign.abs, three inputs";
const Opcode kMin{"min", by_family<decode_integer_min, decode_float_min>, kFamily, kExtremumForms};
const Opcode kMax{"max", by_family<decode_integer_max, decode_float_max>, kFamily, kExtremumForms};

}  // namespace
}  // namespace heddle::isa
