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

/// The same for 32 bits, in a form that the host's vectors can do. A double has bits enough that
/// rounding never carries a quotient across a whole number.
template <class T, bool kRemainder>
Word divide_words(T a, T b) {
  constexpr double kWords = 0x1p32;
  const double quotient = static_cast<double>(a) / static_cast<double>(b + T{b == 0});
  // Only quotients by 1 and -1 can reach 2^31, and those are whole.
  const auto whole = static_cast<Word>(
      static_cast<int32_t>(quotient - choose(quotient >= kWords / 2, kWords, 0.0)));
  return (kRemainder ? static_cast<Word>(a) - whole * b : whole) | mask_if(b == 0);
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
  const Handler handler = by_integer_type(type, [&]<class T>(T) -> Handler {
    if constexpr (sizeof(T) == sizeof(Word)) {
      if (use_vector_path(d.config())) return lanewise<divide_words<T, kRemainder>>(d);
    }
    return each_lane<divide<T, kRemainder>>;
  });
  implement(d, handler, division_cost(type, d.literal(2).has_value()));
}

const Opcode kRem{"rem", decode_division<true>, "Integer", "16, 32 and 64 bits"};

}  // namespace

void decode_integer_div(Decoder& d) { decode_division<false>(d); }

}  // namespace heddle::isa
