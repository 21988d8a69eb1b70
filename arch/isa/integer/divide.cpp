// Integer div and rem. Both round towards zero. The manual leaves division by zero to the machine,
// and the code that ptxas makes gives all ones.
#include "arch/isa/forms.hpp"
#include "arch/isa/integer/words.hpp"
#include "arch/isa/overloaded.hpp"

namespace heddle::isa {
namespace {

template <class T, bool kRemainder>
T divide(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  // The lowest number divided by -1 wraps, where the host would trap.
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) {
    return kRemainder ? 0 : 0 - static_cast<Unsigned<T>>(a);
  }
  return kRemainder ? a % b : a / b;
}

/// There is no divider. A 32-bit division takes 71 cycles on a Titan V (Arafa et al., HPEC 2019),
/// and a 64-bit one is a routine about four times as long. A constant divisor needs only a
/// multiplication and shifts.
Cost division_cost(Type type, bool by_constant) {
  const uint16_t trips = by_constant ? 3 : 18;
  return {Pipe::integer, static_cast<uint16_t>(bits(type) == 64 ? 4 * trips : trips)};
}

template <bool kRemainder>
void decode_division(Decoder& d) {
  const Type type = d.take_type(kIntegerTypes);
  bind_operands(d, type, 2);
  const Handler handler =
      by_integer_type(type, []<class T>(T) -> Handler { return each_lane<divide<T, kRemainder>>; });
  implement(d, handler, division_cost(type, d.literal(2).has_value()));
}

const Opcode kRem{"rem", decode_division<true>, "Integer", "16, 32 and 64 bits"};

}  // namespace

void decode_integer_div(Decoder& d) { decode_division<false>(d); }

}  // namespace heddle::isa
