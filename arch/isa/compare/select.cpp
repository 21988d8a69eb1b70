// selp and slct choose one of two values, and copy its bits unchanged.
#include "arch/isa/float/modifiers.hpp"
#include "arch/isa/forms.hpp"
#include "arch/isa/halves.hpp"

namespace heddle::isa {
namespace {

Word selp(Word a, Word b, Word c) { return choose(c != 0, a, b); }
Halves selp_halves(Halves a, Halves b, Word c) {
  return {selp(a[0], b[0], c), selp(a[1], b[1], c)};
}

template <class T>
T slct_by_integer(T a, T b, int32_t c) {
  return c >= 0 ? a : b;
}

template <class T>
T slct_by_float(FloatMode mode, T a, T b, float c) {
  return mode.input(c) >= 0 ? a : b;
}

void decode_selp(Decoder& d) {
  const Type type = d.take_type(kScalarTypes);
  const bool swapped = d.take_negation(3);
  d.source(swapped ? 2 : 1, type);
  d.source(swapped ? 1 : 2, type);
  d.source(3, Type::pred);
  d.destination(0, type);
  implement(d, bits(type) == 64 ? lanewise<selp_halves>(d) : lanewise<selp>(d));
}

void decode_slct(Decoder& d) {
  const Type type = d.take_type(kScalarTypes);
  const Type tested = d.take_type({Type::s32, Type::f32});
  set_mode(d, FloatMode{.ftz = take_ftz(d, tested)});
  bind_operands(d, type, {type, type, tested});
  const Handler handler = by_size(type, [&]<class T>(T) -> Handler {
    return tested == Type::s32 ? each_lane<slct_by_integer<T>> : each_lane<slct_by_float<T>>;
  });
  implement(d, handler, {Pipe::integer, 2});  // A comparison, then a selection.
}

const Opcode kSelp{"selp", decode_selp, "Comparison and selection", "16, 32 and 64 bits"};
const Opcode kSlct{"slct", decode_slct, "Comparison and selection",
                   "16, 32 and 64 bits, by .s32 or .f32; .ftz"};

}  // namespace
}  // namespace heddle::isa
