// setp and set. Two values stand in exactly one of four relations, and a comparison operator is
// the set of relations that it accepts, so one function for each type serves every operator.
#include "arch/isa/float/modifiers.hpp"
#include "arch/isa/forms.hpp"

namespace heddle::isa {
namespace {

enum Relation : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

struct Comparison {
  uint8_t accepted;  ///< A set of Relations.
  uint8_t table;     ///< Bit 2t+c combines the outcome t with the predicate operand c.
  bool ftz;

  Word accepts(Relation relation) const { return accepted >> std::countr_zero<Word>(relation) & 1; }
  /// Inactive lanes are computed too, and their `c` may hold any bits.
  Word combine(Word outcome, Word c) const { return table >> (2 * outcome + (c & 1)) & 1; }
};

template <class T>
auto value_of(Comparison mode, T a) {
  if constexpr (std::is_same_v<T, float>) {
    return FloatMode{.ftz = mode.ftz}.input(a);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return a;
  } else {
    return FloatMode{.ftz = mode.ftz}.input(a).value();
  }
}

template <class T>
Word compare(Comparison mode, T a, T b) {
  const auto x = value_of(mode, a);
  const auto y = value_of(mode, b);
  // The answer for the relation that is not tested, corrected for each of the others.
  const Word otherwise = mode.accepts(std::is_integral_v<T> ? kEqual : kUnordered);
  const auto correction = [&](bool holds, Relation relation) {
    return mask_if(holds) & (mode.accepts(relation) ^ otherwise);
  };
  return otherwise ^ correction(x < y, kLess) ^ correction(x == y, kEqual) ^
         correction(x > y, kGreater);
}

template <class T>
std::pair<Word, Word> setp_pair(Comparison mode, T a, T b, Word c) {
  const Word outcome = compare(mode, a, b);
  return {mode.combine(outcome, c), mode.combine(outcome ^ 1, c)};
}

template <class T>
std::pair<Word, Word> setp_packed(Comparison mode, Word a, Word b, Word c) {
  return {mode.combine(compare(mode, T::low(a), T::low(b)), c),
          mode.combine(compare(mode, T::high(a), T::high(b)), c)};
}

template <class T>
Word set(Comparison mode, T a, T b, Word c, Word truth) {
  return mode.combine(compare(mode, a, b), c) * truth;
}

template <class T>
Word set_packed(Comparison mode, Word a, Word b, Word c, Word truth) {
  const auto [low, high] = setp_packed<T>(mode, a, b, c);
  return (low | high << 16) * (truth & 0xffff);
}

template <class Pick>
Handler by_compared_type(Type type, const Pick& pick) {
  switch (type) {
    case Type::f16:
      return pick(Half{});
    case Type::bf16:
      return pick(BFloat{});
    case Type::f32:
      return pick(float{});
    case Type::f64:
      return pick(double{});
    default:
      return by_integer_type(type, pick);
  }
}

uint8_t take_operator(Decoder& d, Type type) {
  // Each operator stands at its set of relations, less one.
  if (is_float(type)) {
    return 1 + d.require_one_of({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ",
                                 "leu", "gtu", "neu", "geu"});
  }
  if (kBitTypes.has(type)) return d.require_one_of({"eq", "ne"}) == 0 ? kEqual : kLess | kGreater;
  if (is_signed(type)) return 1 + d.require_one_of({"lt", "eq", "le", "gt", "ne", "ge"});
  constexpr std::array<uint8_t, 4> kUnsignedOnly = {kLess, kLess | kEqual, kGreater,
                                                    kGreater | kEqual};
  if (const auto index = d.take_one_of({"lo", "ls", "hi", "hs"})) return kUnsignedOnly[*index];
  return 1 + d.require_one_of({"lt", "eq", "le", "gt", "ne", "ge"});
}

/// Takes the modifiers and binds a, b and, if there is a Boolean operator, c. Tells whether there
/// is.
bool bind_comparison(Decoder& d, Type type) {
  Comparison mode{take_operator(d, type), 0b1100, take_ftz(d, type)};
  d.source(1, type);
  d.source(2, type);
  const std::optional<unsigned> boolean = d.take_one_of({"and", "or", "xor"});
  if (boolean) {
    const int c = d.take_negation(3) ? 0b0101 : 0b1010;
    mode.table = std::array{mode.table & c, mode.table | c, mode.table ^ c}[*boolean];
    d.source(3, Type::pred);
  }
  set_mode(d, mode);
  return boolean.has_value();
}

bool is_packed(Type type) { return type == Type::f16x2 || type == Type::bf16x2; }

Cost comparison_cost(Type type) { return {is_float(type) ? float_pipe(type) : Pipe::integer}; }

Handler set_handler(const Decoder& d, Type type) {
  if (type == Type::f16x2) return lanewise<set_packed<Half>>(d);
  if (type == Type::bf16x2) return lanewise<set_packed<BFloat>>(d);
  return by_compared_type(type, [&]<class T>(T) { return lanewise<set<T>>(d); });
}

Handler pair_handler(const Decoder& d, Type type) {
  if (type == Type::f16x2) return lanewise<setp_packed<Half>>(d);
  if (type == Type::bf16x2) return lanewise<setp_packed<BFloat>>(d);
  return by_compared_type(type, []<class T>(T) -> Handler { return each_lane<setp_pair<T>>; });
}

void decode_setp(Decoder& d) {
  Type type = d.take_type(kScalarTypes | kHalfTypes);
  const bool combines = bind_comparison(d, type);
  d.destination(0, Type::pred);
  const bool paired = d.paired_predicate(0);
  // With one destination, only the low halves of pairs are compared.
  if (is_packed(type) && !paired) type = is_bfloat(type) ? Type::bf16 : Type::f16;
  if (paired) {
    if (!combines) d.constant(0);
    implement(d, pair_handler(d, type), comparison_cost(type));
  } else if (combines) {
    d.constant(1);
    implement(d, set_handler(d, type), comparison_cost(type));
  } else {
    implement(d, by_compared_type(type, [&]<class T>(T) { return lanewise<compare<T>>(d); }),
              comparison_cost(type));
  }
}

TypeSet set_source_types(Type result) {
  switch (result) {
    case Type::u16:
    case Type::s16:
      return {Type::f16, Type::bf16};
    case Type::f16:
    case Type::bf16:
      return kScalarTypes | TypeSet{Type::f16, result};
    case Type::f16x2:
    case Type::bf16x2:
      return {result};
    case Type::f32:
      return kScalarTypes;
    default:
      return kScalarTypes | kHalfTypes;
  }
}

/// What set writes for true: 1.0 or all ones.
Word truth_of(Type result) {
  if (result == Type::f32) return std::bit_cast<Word>(1.0F);
  if (!is_float(result)) return ~Word{0};
  return is_bfloat(result) ? BFloat::nearest(1).bits : Half::nearest(1).bits;
}

void decode_set(Decoder& d) {
  const Type result =
      d.take_type(kWordTypes | kHalfTypes | TypeSet{Type::u16, Type::s16, Type::f32});
  const Type type = d.take_type(set_source_types(result));
  if (!bind_comparison(d, type)) d.constant(0);
  d.constant(truth_of(result));
  d.destination(0, result);
  implement(d, set_handler(d, type), comparison_cost(type));
}

constexpr std::string_view kForms = "integers and floats, every operator; .and .or .xor .ftz";
const Opcode kSetp{"setp", decode_setp, "Comparison and selection", kForms};
const Opcode kSet{"set", decode_set, "Comparison and selection", kForms};

}  // namespace
}  // namespace heddle::isa
