// mov copies a value or a vector, packs a vector into a scalar, or unpacks it.
#include <heddle/bits.hpp>

#include "arch/isa/forms.hpp"

namespace heddle::isa {
namespace {

template <size_t kCount>
using Words = std::array<Word, kCount>;

template <size_t kCount>
Words<kCount> copy(Words<kCount> a) {
  return a;
}

Word complement(Word predicate) { return predicate ^ 1; }

template <unsigned kSize, size_t kCount>
auto pack(Words<kCount> elements) {
  Words<(kSize * kCount + 31) / 32> packed{};
  unrolled<kCount>([&](unsigned i) {
    packed[i * kSize / 32] |= (elements[i] & Word{low_bits(kSize)}) << (i * kSize % 32);
  });
  return packed;
}

template <unsigned kSize, size_t kCount>
Words<kCount> unpack(Words<(kSize * kCount + 31) / 32> packed) {
  Words<kCount> elements;
  unrolled<kCount>([&](unsigned i) { elements[i] = packed[i * kSize / 32] >> (i * kSize % 32); });
  return elements;
}

Handler copy_handler(const Decoder& d, unsigned rows) {
  switch (rows) {
    case 1:
      return lanewise<copy<1>>(d);
    case 2:
      return lanewise<copy<2>>(d);
    case 4:
      return lanewise<copy<4>>(d);
    case 8:
      return each_lane<copy<8>>;
    default:
      d.fail("a vector holds at most 256 bits");
  }
}

template <unsigned kSize, size_t kCount>
Handler packing_handler(const Decoder& d, bool packs) {
  return packs ? lanewise<pack<kSize, kCount>>(d) : lanewise<unpack<kSize, kCount>>(d);
}

Handler packing_handler(const Decoder& d, unsigned size, unsigned count, bool packs) {
  if (size >= 32) return copy_handler(d, size * count / 32);
  if (size == 16)
    return count == 2 ? packing_handler<16, 2>(d, packs) : packing_handler<16, 4>(d, packs);
  return count == 2 ? packing_handler<8, 2>(d, packs) : packing_handler<8, 4>(d, packs);
}

void decode_packing(Decoder& d, Type type) {
  const bool packs = d.elements(1) > 1;
  const unsigned count = d.elements(packs ? 1 : 0);
  const unsigned size = bits(type) / count;
  if (!kBitTypes.has(type) && type != Type::b128) d.fail("packing needs .b16, .b32, .b64 or .b128");
  if ((count != 2 && count != 4) || size < 8) {
    d.fail("a packed vector has 2 or 4 elements of at least 8 bits");
  }
  const Type element = *find_type("b" + std::to_string(size));
  d.source(1, packs ? element : type, packs ? count : 1);
  d.destination(0, packs ? type : element, packs ? 1 : count);
  implement(d, packing_handler(d, size, count, packs));
}

void decode_mov(Decoder& d) {
  const std::optional<unsigned> vector = d.take_one_of({"v2", "v4"});
  const Type type = d.take_type(kScalarTypes | TypeSet{Type::pred, Type::b128});
  if (!vector && (d.elements(0) > 1 || d.elements(1) > 1)) return decode_packing(d, type);
  const unsigned count = vector ? 2U << *vector : 1;
  const bool negated = type == Type::pred && count == 1 && d.take_negation(1);
  d.source(1, type, count);
  d.destination(0, type, count);
  implement(d, negated ? lanewise<complement>(d) : copy_handler(d, count * words(type)));
}

const Opcode kMov{"mov", decode_mov, "Data movement",
                  ".pred, 16 to 128 bits, addresses; .v2 .v4, packing and unpacking"};

}  // namespace
}  // namespace heddle::isa
