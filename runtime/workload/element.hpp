// The values in a buffer or an argument. An element travels as its bits, in the low end of a word.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arch/program/type.hpp"

namespace heddle {

/// Holds every 64-bit integer and every double exactly.
using Number = long double;

/// u8 to f64, with the untyped b8 to b64, f16 and bf16.
const std::vector<std::string>& element_type_names();
bool is_element_type(Type type);
inline unsigned element_bytes(Type type) { return bits(type) / 8; }

/// The element nearest to `value`. Nothing if that is out of range, or a fraction in an integer
/// type. The b types take signed and unsigned values.
std::optional<uint64_t> encode(Type type, Number value);
Number decode(Type type, uint64_t element);
Number lowest(Type type);   ///< Of an integer type.
Number highest(Type type);  ///< Of an integer type.

/// The bits of PTX's 0f3F800000 for a `width` of 32, or of its 0d form for 64.
std::optional<uint64_t> parse_float_bits(std::string_view text, unsigned width);
/// A number as people write it, or inf, .inf, nan or .nan, or PTX's 0f3F800000 and 0d forms.
std::optional<Number> parse_number(std::string_view text);
/// The shortest text that parses back to the element.
std::string format_element(Type type, uint64_t element);
/// The values that the type holds, in words.
std::string describe_values(Type type);

uint64_t load_element(Type type, const void* array, uint64_t index);
void store_element(Type type, void* array, uint64_t index, uint64_t element);

}  // namespace heddle
