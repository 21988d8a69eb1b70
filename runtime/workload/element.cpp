#include "runtime/workload/element.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <heddle/bits.hpp>
#include <limits>

#include "arch/isa/float/half.hpp"
#include "support/number.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

static_assert(std::numeric_limits<Number>::digits >= 64);
static_assert(std::endian::native == std::endian::little);

bool is_untyped(Type type) { return type >= Type::b8 && type <= Type::b64; }

uint64_t nearest_float(Type type, Number value) {
  if (type == Type::f64) return std::bit_cast<uint64_t>(static_cast<double>(value));
  const auto single = static_cast<float>(value);
  if (type == Type::f32) return std::bit_cast<uint32_t>(single);
  return type == Type::f16 ? isa::Half::nearest(single).bits : isa::BFloat::nearest(single).bits;
}

}  // namespace

const std::vector<std::string>& element_type_names() {
  static const std::vector<std::string> names = {"u8",  "u16",  "u32", "u64", "s8",  "s16",
                                                 "s32", "s64",  "b8",  "b16", "b32", "b64",
                                                 "f16", "bf16", "f32", "f64"};
  return names;
}

bool is_element_type(Type type) {
  const auto& names = element_type_names();
  return std::find(names.begin(), names.end(), name(type)) != names.end();
}

Number lowest(Type type) {
  return is_signed(type) || is_untyped(type) ? -static_cast<Number>(uint64_t{1} << (bits(type) - 1))
                                             : 0;
}

Number highest(Type type) { return low_bits(bits(type) - (is_signed(type) ? 1 : 0)); }

std::optional<uint64_t> encode(Type type, Number value) {
  if (is_float(type)) {
    const uint64_t element = nearest_float(type, value);
    if (std::isfinite(value) && !std::isfinite(decode(type, element))) return std::nullopt;
    return element;
  }
  const bool in_range = value >= lowest(type) && value <= highest(type);
  if (!in_range) return std::nullopt;
  const auto magnitude = static_cast<uint64_t>(std::fabs(value));
  if (static_cast<Number>(magnitude) != std::fabs(value)) return std::nullopt;
  return (value < 0 ? 0 - magnitude : magnitude) & low_bits(bits(type));
}

Number decode(Type type, uint64_t element) {
  const auto word = static_cast<uint32_t>(element);
  if (type == Type::f64) return std::bit_cast<double>(element);
  if (type == Type::f32) return std::bit_cast<float>(word);
  if (type == Type::f16) return isa::Half::low(word).value();
  if (type == Type::bf16) return isa::BFloat::low(word).value();
  if (!is_signed(type)) return element;
  const unsigned spare = 64 - bits(type);
  return static_cast<int64_t>(element << spare) >> spare;
}

std::optional<uint64_t> parse_float_bits(std::string_view text, unsigned width) {
  const std::string word = to_lower(trim(text));
  if (width < 32 || !word.starts_with(width == 32 ? "0f" : "0d") || word.size() != 2 + width / 4)
    return std::nullopt;
  return parse_unsigned("0x" + word.substr(2));
}

std::optional<Number> parse_number(std::string_view text) {
  std::string word = to_lower(trim(text));
  const Number sign = word.starts_with('-') ? -1 : 1;
  if (word.starts_with('-') || word.starts_with('+')) word.erase(0, 1);
  if (word.starts_with('-') || word.starts_with('+')) return std::nullopt;
  if (word == ".inf" || word == ".nan") word.erase(0, 1);

  for (const Type type : {Type::f32, Type::f64}) {
    if (const auto pattern = parse_float_bits(word, bits(type)))
      return sign * decode(type, *pattern);
  }
  if (const auto whole = parse_unsigned(word)) return sign * static_cast<Number>(*whole);
  if (const auto real = parse_real(word)) return std::copysign(Number{*real}, sign);
  return std::nullopt;
}

std::string format_element(Type type, uint64_t element) {
  const Number value = decode(type, element);
  if (type == Type::f64) return fmt::format("{}", static_cast<double>(value));
  if (is_float(type)) return fmt::format("{}", static_cast<float>(value));
  return is_signed(type) ? std::to_string(static_cast<int64_t>(value)) : std::to_string(element);
}

std::string describe_values(Type type) {
  if (is_float(type)) return fmt::format("a number that fits {}", name(type));
  return fmt::format("a whole number from {} to {} ({})", static_cast<int64_t>(lowest(type)),
                     static_cast<uint64_t>(highest(type)), name(type));
}

uint64_t load_element(Type type, const void* array, uint64_t index) {
  const unsigned size = element_bytes(type);
  uint64_t element = 0;
  std::memcpy(&element, static_cast<const char*>(array) + index * size, size);
  return element;
}

void store_element(Type type, void* array, uint64_t index, uint64_t element) {
  const unsigned size = element_bytes(type);
  std::memcpy(static_cast<char*>(array) + index * size, &element, size);
}

}  // namespace heddle
