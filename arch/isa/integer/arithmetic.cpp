// Integer add, sub, neg, abs, min, max and sad.
#include "arch/isa/forms.hpp"
#include "arch/isa/halves.hpp"
#include "arch/isa/integer/words.hpp"
#include "arch/isa/overloaded.hpp"

namespace heddle::isa {
namespace {

constexpr TypeSet kPackedTypes{Type::u16x2, Type::s16x2};

template <class T>
T add(T a, T b) {
  return a + b;
}

template <class T>
T sub(T a, T b) {
  return a - b;
}

template <class T>
T neg(T a) {
  return 0 - a;
}

Word add_saturated(int32_t a, int32_t b) { return saturate(int64_t{a} + b, 32, true); }
Word sub_saturated(int32_t a, int32_t b) { return saturate(int64_t{a} - b, 32, true); }

template <class T>
Unsigned<T> distance(T a, T b) {
  return static_cast<Unsigned<T>>(std::max(a, b)) - static_cast<Unsigned<T>>(std::min(a, b));
}

template <class T>
Unsigned<T> abs(T a) {
  return distance<T>(a, 0);
}

template <class T>
Unsigned<T> sad(T a, T b, Unsigned<T> c) {
  return c + distance(a, b);
}

template <class T, bool kMax, bool kRelu = false>
T extremum(T a, T b) {
  const T result = kMax ? std::max(a, b) : std::min(a, b);
  return kRelu ? std::max<T>(result, 0) : result;
}

/// `kFunction` on the low halves and on the high halves.
template <class T, T (*kFunction)(T, T)>
Word packed(Word a, Word b) {
  return with_field(kFunction(a, b), 1, 16, kFunction(a >> 16, b >> 16));
}

/// A 64-bit comparison and selection is two instructions for each word.
Cost compare_cost(Type type) {
  return {Pipe::integer, static_cast<uint16_t>(bits(type) == 64 ? 4 : 1)};
}

template <bool kMax>
Handler extremum_handler(const Decoder& d, Type type, bool relu) {
  if (type == Type::u16x2) return each_lane<packed<uint16_t, extremum<uint16_t, kMax>>>;
  if (type == Type::s16x2) {
    return relu ? each_lane<packed<int16_t, extremum<int16_t, kMax, true>>>
                : each_lane<packed<int16_t, extremum<int16_t, kMax>>>;
  }
  if (relu) return each_lane<extremum<int32_t, kMax, true>>;
  return by_integer_type(type, [&]<class T>(T) { return lanewise<extremum<T, kMax>>(d); });
}

template <bool kMax>
void decode_extremum(Decoder& d) {
  const Type type = d.take_type(kIntegerTypes | kPackedTypes);
  const bool relu = take_if(d, "relu", type == Type::s32 || type == Type::s16x2);
  bind_operands(d, type, 2);
  implement(d, extremum_handler<kMax>(d, type, relu), compare_cost(type));
}

void decode_sad(Decoder& d) {
  const Type type = d.take_type(kIntegerTypes);
  bind_operands(d, type, 3);
  implement(d, by_integer_type(type, []<class T>(T) -> Handler { return each_lane<sad<T>>; }),
            compare_cost(type));
}

const Opcode kSad{"sad", decode_sad, "Integer", "16, 32 and 64 bits"};

}  // namespace

void decode_integer_add(Decoder& d) {
  if (d.take("cc")) return decode_add_cc(d);
  const Type type = d.take_type(kIntegerTypes | kPackedTypes);
  bind_operands(d, type, 2);
  if (take_if(d, "sat", type == Type::s32)) return implement(d, each_lane<add_saturated>);
  if (kPackedTypes.has(type)) return implement(d, lanewise<packed<Word, add<Word>>>(d));
  implement(d, bits(type) == 64 ? lanewise<add_halves>(d) : lanewise<add<Word>>(d));
}

void decode_integer_sub(Decoder& d) {
  if (d.take("cc")) return decode_sub_cc(d);
  const Type type = d.take_type(kIntegerTypes);
  bind_operands(d, type, 2);
  if (take_if(d, "sat", type == Type::s32)) return implement(d, each_lane<sub_saturated>);
  implement(d, bits(type) == 64 ? lanewise<subtract_halves>(d) : lanewise<sub<Word>>(d));
}

void decode_integer_neg(Decoder& d) {
  const Type type = d.take_type(kSignedTypes);
  bind_operands(d, type, 1);
  implement(d, by_size(type, [&]<class T>(T) { return lanewise<neg<T>>(d); }));
}

void decode_integer_abs(Decoder& d) {
  const Type type = d.take_type(kSignedTypes);
  bind_operands(d, type, 1);
  if (type == Type::s32) return implement(d, lanewise<abs<int32_t>>(d));
  implement(d, type == Type::s16 ? each_lane<abs<int16_t>> : each_lane<abs<int64_t>>,
            compare_cost(type));
}

void decode_integer_min(Decoder& d) { decode_extremum<false>(d); }
void decode_integer_max(Decoder& d) { decode_extremum<true>(d); }

}  // namespace heddle::isa
