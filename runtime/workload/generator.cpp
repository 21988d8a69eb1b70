#include "runtime/workload/generator.hpp"

#include <fmt/format.h>

#include <cmath>

#include "runtime/workload/element.hpp"
#include "support/random.hpp"

namespace heddle {
namespace {

/// `element_at` takes an index and a source of random numbers, which every use starts afresh.
template <class Function>
Initializer each_element(Type type, const Function& element_at, uint64_t seed = 0) {
  return [=](std::span<std::byte> bytes) {
    Random random(seed);
    const uint64_t count = bytes.size() / element_bytes(type);
    for (uint64_t i = 0; i < count; ++i)
      store_element(type, bytes.data(), i, element_at(i, random));
  };
}

/// True for "iota", "iota:" and "iota: true", which all ask for the defaults.
bool is_plain(const YamlNode& node) {
  return node.is_null() || (node.is_scalar() && (node.text() == "true" || node.key() == "init"));
}

Number read_finite(const YamlNode* node, Number fallback) {
  if (node == nullptr) return fallback;
  const std::optional<Number> value = parse_number(node->text());
  if (!value || !std::isfinite(*value)) node->refuse("a number");
  return *value;
}

Number read_bound(const YamlNode* node, Type type, Number fallback) {
  if (node == nullptr) return fallback;
  const uint64_t element = read_element(*node, type);
  return is_float(type) ? read_finite(node, fallback) : decode(type, element);
}

uint64_t random_float(Type type, Random& random, Number min, Number max) {
  // Rounding to a short type can reach the upper bound, which is not in the range.
  for (int tries = 0; tries < 16; ++tries) {
    const uint64_t element = *encode(type, min + (max - min) * random.fraction());
    if (decode(type, element) < max) return element;
  }
  return *encode(type, min);
}

}  // namespace

Initializer read_fill(const YamlNode& node, Type type) {
  return each_element(type,
                      [element = read_element(node, type)](uint64_t, Random&) { return element; });
}

Initializer read_iota(const YamlNode& node, Type type, uint64_t count) {
  Number start = 0;
  Number step = 1;
  if (node.is_map()) {
    node.allow_keys({"start", "step"});
    start = read_finite(node.find("start"), start);
    step = read_finite(node.find("step"), step);
  } else if (!is_plain(node)) {
    if (node.is_list()) node.refuse("a first value or {start: ..., step: ...}");
    start = read_finite(&node, start);
  }
  const auto element_at = [=](uint64_t index) {
    const Number value = start + step * static_cast<Number>(index);
    if (const auto element = encode(type, value)) return *element;
    node.fail(fmt::format("iota reaches {} at index {}, which is not {}",
                          static_cast<double>(value), index, describe_values(type)));
  };
  for (const uint64_t index : {uint64_t{0}, uint64_t{1}, count - 1}) {
    if (index < count) element_at(index);
  }

  return each_element(type, [=](uint64_t index, Random&) { return element_at(index); });
}

Initializer read_random(const YamlNode& node, Type type) {
  uint64_t seed = 0;
  Number min = is_signed(type) ? lowest(type) : 0;
  Number max = is_float(type) ? 1 : highest(type);
  if (node.is_map()) {
    node.allow_keys({"seed", "min", "max"});
    if (const YamlNode* given = node.find("seed")) seed = given->whole_number();
    min = read_bound(node.find("min"), type, min);
    max = read_bound(node.find("max"), type, max);
    if (min > max)
      node.fail(fmt::format("'min' is above 'max', which is {}", static_cast<double>(max)));
  } else if (!is_plain(node)) {
    seed = node.whole_number();
  }
  if (is_float(type)) {
    const auto draw = [=](uint64_t, Random& random) {
      return random_float(type, random, min, max);
    };
    return each_element(type, draw, seed);
  }
  const uint64_t first = *encode(type, min);
  const auto span = static_cast<uint64_t>(std::fmin(max - min, Number{UINT64_MAX}));
  const auto draw = [=](uint64_t, Random& random) { return first + random.up_to(span); };
  return each_element(type, draw, seed);
}

}  // namespace heddle
