// What the families that compute values share: the usual operand list, the choice of a C++ type for
// a PTX type, and the cost of an instruction.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "arch/isa/lanewise.hpp"

namespace heddle::isa {

inline constexpr TypeSet kBitTypes{Type::b16, Type::b32, Type::b64};
inline constexpr TypeSet kUnsignedTypes{Type::u16, Type::u32, Type::u64};
inline constexpr TypeSet kSignedTypes{Type::s16, Type::s32, Type::s64};
inline constexpr TypeSet kIntegerTypes = kUnsignedTypes | kSignedTypes;
inline constexpr TypeSet kWordTypes{Type::u32, Type::s32};
inline constexpr TypeSet kFloatTypes{Type::f32, Type::f64};
inline constexpr TypeSet kHalfTypes{Type::f16, Type::f16x2, Type::bf16, Type::bf16x2};
/// The types that mov, selp and the comparisons all take.
inline constexpr TypeSet kScalarTypes = kBitTypes | kIntegerTypes | kFloatTypes;

/// Where an instruction runs, and how many trips through that unit it takes. An instruction that
/// ptxas expands into a sequence takes as many as give the sequence's latency on a V100.
struct Cost {
  Pipe pipe = Pipe::integer;
  uint16_t trips = 1;
};

/// Binds `d, a, b...`, each to one value of its type.
void bind_operands(Decoder& d, Type result, std::initializer_list<Type> sources);
/// Binds `d` and `count` sources, all of one type.
void bind_operands(Decoder& d, Type type, unsigned count);

void implement(Decoder& d, Handler handler, Cost cost = {});

/// The leftmost type among the modifiers, which stays untaken.
std::optional<Type> peek_type(const Decoder& d);

/// Takes a modifier that is legal only if `allowed`, and fails if it is there against that.
bool take_if(Decoder& d, std::string_view modifier, bool allowed);

/// Calls `pick` with a value of the unsigned type that fills the rows of `type`. It serves the
/// operations whose low bits depend on neither the sign nor the bits above.
template <class Pick>
Handler by_size(Type type, const Pick& pick) {
  return bits(type) == 64 ? pick(uint64_t{}) : pick(uint32_t{});
}

/// Calls `pick` with a value of the C++ type of a 32- or 64-bit integer or bit type.
template <class Pick>
Handler by_long_type(Type type, const Pick& pick) {
  if (bits(type) == 64) return is_signed(type) ? pick(int64_t{}) : pick(uint64_t{});
  return is_signed(type) ? pick(int32_t{}) : pick(uint32_t{});
}

/// The same for 16, 32 or 64 bits.
template <class Pick>
Handler by_integer_type(Type type, const Pick& pick) {
  if (bits(type) == 16) return is_signed(type) ? pick(int16_t{}) : pick(uint16_t{});
  return by_long_type(type, pick);
}

}  // namespace heddle::isa
