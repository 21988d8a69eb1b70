// PTX's types.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace heddle {

// clang-format off
enum class Type : uint8_t {
  pred,
  b8, b16, b32, b64, b128,
  u8, u16, u32, u64,
  s8, s16, s32, s64,
  f16, f32, f64, bf16, tf32, e4m3, e5m2,
  f16x2, bf16x2, f32x2, u16x2, s16x2, e4m3x2, e5m2x2,
  b1, u2, s2, u4, s4,
};
// clang-format on

/// The name without its dot, such as "u32".
std::string_view name(Type type);
std::optional<Type> find_type(std::string_view type_name);

/// The size in bits; a packed type counts all its elements, and a predicate is 1.
unsigned bits(Type type);
bool is_signed(Type type);  ///< s2 to s64 and s16x2.
bool is_float(Type type);

/// The rows that one value takes.
inline unsigned words(Type type) { return (bits(type) + 31) / 32; }

class TypeSet {
 public:
  constexpr TypeSet(std::initializer_list<Type> types) {
    for (const Type type : types) bits_ |= uint64_t{1} << static_cast<unsigned>(type);
  }

  constexpr bool has(Type type) const { return (bits_ >> static_cast<unsigned>(type) & 1) != 0; }
  constexpr TypeSet operator|(TypeSet other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  uint64_t bits_ = 0;
};

}  // namespace heddle
