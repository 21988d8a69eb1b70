// Counting and finding bits: popc, clz, bfind, brev and fns. As on Volta they run on the special
// function unit, a word at a time.
#include <bit>

#include "arch/isa/forms.hpp"
#include "arch/isa/integer/words.hpp"

namespace heddle::isa {
namespace {

constexpr Word kNotFound = ~Word{0};

template <class T>
Word popc(T a) {
  return std::popcount(a);
}

template <class T>
Word clz(T a) {
  return std::countl_zero(a);
}

template <class T>
Word bfind(Mode shift_amount, T a) {
  const Unsigned<T> magnitude = std::cmp_less(a, 0) ? ~a : a;
  if (magnitude == 0) return kNotFound;
  return shift_amount.bits != 0 ? clz(magnitude) : kBitsOf<T> - 1 - clz(magnitude);
}

/// Swaps the halves, then the quarters within each half, and so on.
template <class T>
T brev(T a) {
  T mask = ~T{0};
  unrolled<std::countr_zero(kBitsOf<T>)>([&](size_t step) {
    const unsigned size = kBitsOf<T> / 2 >> step;
    mask ^= mask << size;
    a = (a >> size & mask) | (a << size & ~mask);
  });
  return a;
}

Word fns(Word mask, Word base, int32_t offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : kNotFound;
  const int32_t step = offset > 0 ? 1 : -1;
  for (Word position = base; position < 32; position += step) {
    if ((mask >> position & 1) == 0) continue;
    offset -= step;
    if (offset == 0) return position;
  }
  return kNotFound;
}

Cost per_word(Type type) { return {Pipe::sfu, static_cast<uint16_t>(words(type))}; }

template <auto kNarrow, auto kWide>
void decode_count(Decoder& d) {
  const Type type = d.take_type({Type::b32, Type::b64});
  bind_operands(d, Type::u32, {type});
  implement(d, type == Type::b32 ? each_lane<kNarrow> : each_lane<kWide>, per_word(type));
}

void decode_brev(Decoder& d) {
  const Type type = d.take_type({Type::b32, Type::b64});
  bind_operands(d, type, 1);
  implement(d, by_size(type, [&]<class T>(T) { return lanewise<brev<T>>(d); }), per_word(type));
}

void decode_bfind(Decoder& d) {
  const Type type = d.take_type({Type::u32, Type::s32, Type::u64, Type::s64});
  set_mode(d, Mode{d.take("shiftamt")});
  bind_operands(d, Type::u32, {type});
  implement(d, by_long_type(type, []<class T>(T) -> Handler { return each_lane<bfind<T>>; }),
            per_word(type));
}

void decode_fns(Decoder& d) {
  bind_operands(d, d.take_type({Type::b32}), 3);
  // A binary search in software: five population counts, each depending on the last.
  implement(d, each_lane<fns>, {Pipe::sfu, 5});
}

const Opcode kPopc{"popc", decode_count<popc<Word>, popc<uint64_t>>, "Integer", ".b32 .b64"};
const Opcode kClz{"clz", decode_count<clz<Word>, clz<uint64_t>>, "Integer", ".b32 .b64"};
const Opcode kBrev{"brev", decode_brev, "Integer", ".b32 .b64"};
const Opcode kBfind{"bfind", decode_bfind, "Integer", "32 and 64 bits; .shiftamt"};
const Opcode kFns{"fns", decode_fns, "Integer", ".b32"};

}  // namespace
}  // namespace heddle::isa
