// redux.sync: a reduction over the members.
#include <algorithm>
#include <array>

#include "arch/isa/context.hpp"
#include "arch/isa/decoder.hpp"

namespace heddle::isa {
namespace {

Word sum(Word a, Word b) { return a + b; }
Word both(Word a, Word b) { return a & b; }
Word either(Word a, Word b) { return a | b; }
Word parity(Word a, Word b) { return a ^ b; }
template <class T>
Word least(Word a, Word b) {
  return std::min(static_cast<T>(a), static_cast<T>(b));
}
template <class T>
Word greatest(Word a, Word b) {
  return std::max(static_cast<T>(a), static_cast<T>(b));
}

template <auto kCombine>
void reduce(Context& context) {
  const Word* values = context.source(0);
  const unsigned first = context.members.lowest();
  Word result = values[first];
  for (const unsigned lane : context.members - LaneMask::only(first)) {
    result = kCombine(result, values[lane]);
  }
  for (const unsigned lane : context.lanes) context.destination(0)[lane] = result;
}

void decode_redux(Decoder& d) {
  constexpr std::array<Handler, 6> kUnsigned = {
      reduce<sum>,  reduce<least<uint32_t>>, reduce<greatest<uint32_t>>,
      reduce<both>, reduce<either>,          reduce<parity>};
  constexpr std::array<Handler, 3> kSigned = {reduce<sum>, reduce<least<int32_t>>,
                                              reduce<greatest<int32_t>>};
  d.require_one_of({"sync"});
  if (d.take("f32")) d.unsupported("redux on .f32");
  const unsigned combine = d.require_one_of({"add", "min", "max", "and", "or", "xor"});
  const Type type =
      d.take_type(combine < kSigned.size() ? TypeSet{Type::u32, Type::s32} : TypeSet{Type::b32});
  d.destination(0, type);
  d.source(1, type);
  d.member_mask(2);
  d.operation().handler = type == Type::s32 ? kSigned.at(combine) : kUnsigned.at(combine);
  d.operation().pipe = Pipe::sfu;
}

const Opcode kRedux{"redux", decode_redux, "Warp",
                    ".add .min .max on .u32 and .s32; .and .or .xor on .b32"};

}  // namespace
}  // namespace heddle::isa
