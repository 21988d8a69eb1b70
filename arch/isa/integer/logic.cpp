// Bitwise logic on words and predicates: and, or, xor, not, cnot and lop3.
#include <functional>

#include "arch/isa/forms.hpp"

namespace heddle::isa {
namespace {

constexpr TypeSet kLogicTypes = kBitTypes | TypeSet{Type::pred};

template <class T, class Operator>
T bitwise(T a, T b) {
  return Operator{}(a, b);
}

template <class T>
T invert(T a) {
  return ~a;
}

template <class T>
T is_zero(T a) {
  return a == 0;
}

/// Two predicates through a truth table, whose bit 2a+b is the result. Idle lanes are computed too,
/// and may hold any word.
Word combine(Mode table, Word a, Word b) { return table.bits >> ((2 * a + b) & 3) & 1; }

template <class Operator>
void decode_bitwise(Decoder& d) {
  const Type type = d.take_type(kLogicTypes);
  if (type == Type::pred) {
    const Word a = 0b1100 ^ mask_if(d.take_negation(1));
    const Word b = 0b1010 ^ mask_if(d.take_negation(2));
    set_mode(d, Mode{Operator{}(a, b)});
    implement(d, lanewise<combine>(d));
  } else {
    implement(d, by_size(type, [&]<class T>(T) { return lanewise<bitwise<T, Operator>>(d); }));
  }
  bind_operands(d, type, 2);
}

void decode_not(Decoder& d) {
  const Type type = d.take_type(kLogicTypes);
  const bool negated = type == Type::pred && d.take_negation(1);
  bind_operands(d, type, 1);
  if (type == Type::pred) {
    d.constant(!negated);
    implement(d, lanewise<bitwise<Word, std::bit_xor<>>>(d));
  } else {
    implement(d, by_size(type, [&]<class T>(T) { return lanewise<invert<T>>(d); }));
  }
}

void decode_cnot(Decoder& d) {
  const Type type = d.take_type(kBitTypes);
  bind_operands(d, type, 1);
  implement(d, by_integer_type(type, []<class T>(T) -> Handler {
              return each_lane<is_zero<std::make_unsigned_t<T>>>;
            }));
}

struct Lookup {
  uint8_t table;
  bool ands;
  bool negates_q;
};

Word lop3(Lookup mode, Word a, Word b, Word c) {
  Word result = 0;
  unrolled<8>([&](unsigned row) {
    const Word matches = (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    result |= matches & (0 - (Word{mode.table} >> row & 1));
  });
  return result;
}

std::pair<Word, bool> lop3_and_test(Lookup mode, Word a, Word b, Word c, bool q) {
  const Word result = lop3(mode, a, b, c);
  q ^= mode.negates_q;
  return {result, mode.ands ? result != 0 && q : result != 0 || q};
}

void decode_lop3(Decoder& d) {
  const std::optional<unsigned> test = d.take_one_of({"or", "and"});
  bind_operands(d, d.take_type({Type::b32}), 3);
  const std::optional<int64_t> table = d.literal(4);
  if (!table || *table < 0 || *table > 255) d.fail("the table must be a constant from 0 to 255");
  set_mode(d, Lookup{static_cast<uint8_t>(*table), test == 1U, test && d.take_negation(5)});
  if (!test) return implement(d, lanewise<lop3>(d));
  d.source(5, Type::pred);
  if (!d.paired_predicate(0)) d.fail("with .and or .or the destination is written d|p");
  implement(d, each_lane<lop3_and_test>);
}

constexpr std::string_view kFamily = "Logic and shift";
constexpr std::string_view kForms = ".pred .b16 .b32 .b64";
const Opcode kAnd{"and", decode_bitwise<std::bit_and<>>, kFamily, kForms};
const Opcode kOr{"or", decode_bitwise<std::bit_or<>>, kFamily, kForms};
const Opcode kXor{"xor", decode_bitwise<std::bit_xor<>>, kFamily, kForms};
const Opcode kNot{"not", decode_not, kFamily, kForms};
const Opcode kCnot{"cnot", decode_cnot, kFamily, ".b16 .b32 .b64"};
const Opcode kLop3{"lop3", decode_lop3, kFamily, ".b32; .and .or with a predicate result"};

}  // namespace
}  // namespace heddle::isa
