#include "arch/program/type.hpp"

#include <array>

namespace heddle {
namespace {

enum class Family : uint8_t { other, signed_integer, floating };

struct TypeInfo {
  std::string_view name;
  unsigned bits;
  Family family = Family::other;
};

constexpr Family kSigned = Family::signed_integer;
constexpr Family kFloat = Family::floating;

// In the order of the enumeration.
constexpr std::array<TypeInfo, static_cast<size_t>(Type::s4) + 1> kTypes = {{
    {"pred", 1},
    {"b8", 8},
    {"b16", 16},
    {"b32", 32},
    {"b64", 64},
    {"b128", 128},
    {"u8", 8},
    {"u16", 16},
    {"u32", 32},
    {"u64", 64},
    {"s8", 8, kSigned},
    {"s16", 16, kSigned},
    {"s32", 32, kSigned},
    {"s64", 64, kSigned},
    {"f16", 16, kFloat},
    {"f32", 32, kFloat},
    {"f64", 64, kFloat},
    {"bf16", 16, kFloat},
    {"tf32", 32, kFloat},
    {"e4m3", 8, kFloat},
    {"e5m2", 8, kFloat},
    {"f16x2", 32, kFloat},
    {"bf16x2", 32, kFloat},
    {"f32x2", 64, kFloat},
    {"u16x2", 32},
    {"s16x2", 32, kSigned},
    {"e4m3x2", 16, kFloat},
    {"e5m2x2", 16, kFloat},
    {"b1", 1},
    {"u2", 2},
    {"s2", 2, kSigned},
    {"u4", 4},
    {"s4", 4, kSigned},
}};

const TypeInfo& info(Type type) { return kTypes[static_cast<size_t>(type)]; }

}  // namespace

std::string_view name(Type type) { return info(type).name; }
unsigned bits(Type type) { return info(type).bits; }
bool is_signed(Type type) { return info(type).family == kSigned; }
bool is_float(Type type) { return info(type).family == kFloat; }

std::optional<Type> find_type(std::string_view type_name) {
  for (size_t i = 0; i < kTypes.size(); ++i) {
    if (kTypes[i].name == type_name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

}  // namespace heddle
