#include "apps/sweep/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/number.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

constexpr uint64_t kMaxRangeLength = 100'000;

double read_amount(const YamlNode& node) {
  const std::optional<uint64_t> size = parse_size(node.text());
  return size ? static_cast<double>(*size) : node.magnitude();
}

/// Twelve digits hide the error of binary fractions: 0.1 + 0.2 shows as 0.3.
std::string show(double value) {
  return value >= 1e12 ? fmt::format("{:.0f}", value) : fmt::format("{:.12g}", value);
}

std::vector<std::string> powers_of_two(const YamlNode& bounds) {
  if (!bounds.is_list() || bounds.items().size() != 2) bounds.refuse("[first, last]");
  const double first = read_amount(bounds.items()[0]);
  const double last = read_amount(bounds.items()[1]);
  std::vector<std::string> values;
  for (uint64_t power = 1; power != 0; power *= 2) {
    const auto value = static_cast<double>(power);
    if (value >= first && value <= last) values.push_back(std::to_string(power));
  }
  return values;
}

std::vector<std::string> range(const YamlNode& node) {
  node.allow_keys({"from", "to", "step", "times", "powers_of_two"});
  if (const YamlNode* bounds = node.find("powers_of_two")) {
    if (node.entries().size() != 1) node.fail("'powers_of_two' takes no other key");
    return powers_of_two(*bounds);
  }
  const YamlNode* times = node.find("times");
  const YamlNode* step = node.find("step");
  if (times != nullptr && step != nullptr) node.fail("a range takes 'step' or 'times', not both");
  const double first = read_amount(node.at("from"));
  const double last = read_amount(node.at("to"));
  const double stride = times != nullptr  ? times->magnitude()
                        : step != nullptr ? read_amount(*step)
                                          : 1;
  if (last < first) node.fail("'to' is below 'from'");
  if (times != nullptr && (stride <= 1 || first == 0))
    times->fail("'times' must be above 1, and 'from' above 0");
  if (stride == 0) node.at("step").refuse("above 0");

  const double steps =
      times != nullptr ? std::log(last / first) / std::log(stride) : (last - first) / stride;
  if (steps >= kMaxRangeLength) {
    node.fail(fmt::format("this range is longer than the limit of {} values",
                          format_count(kMaxRangeLength)));
  }
  std::vector<std::string> values;
  for (int i = 0; i <= steps + 1e-9; ++i) {
    values.push_back(show(times != nullptr ? first * std::pow(stride, i) : first + stride * i));
  }
  return values;
}

std::vector<std::string> every_choice(const YamlNode& node, const Parameter& parameter) {
  std::vector<std::string> names = named_values(&parameter);
  if (names.empty()) node.fail("'all' is for policies and flags; give a list or a range");
  return names;
}

Dimension read_axis(const YamlNode& node, const Parameter& parameter) {
  Dimension axis{{parameter.key()}};
  const auto add = [&](const std::string& text, const SourceLocation& where) {
    const std::string value = canonical_value(parameter.key(), text, where);
    axis.levels.push_back({{value}, {{parameter.key(), value, where}}});
  };
  if (node.is_map() || (node.is_scalar() && to_lower(node.text()) == "all")) {
    for (const std::string& text : node.is_map() ? range(node) : every_choice(node, parameter))
      add(text, node.where());
  } else {
    for (const YamlNode& item : node.items()) add(item.text(), item.where());
  }
  if (axis.levels.empty()) node.fail(fmt::format("the axis '{}' has no values", parameter.key()));
  return axis;
}

void collect(const YamlNode& node, const std::string& key, std::vector<Dimension>& axes) {
  if (const Parameter* parameter = Parameter::find(key)) {
    for (const Dimension& earlier : axes) {
      if (earlier.columns[0] == key)
        node.fail(fmt::format("duplicate axis '{}'; keep one of them", key));
    }
    axes.push_back(read_axis(node, *parameter));
  } else if (node.is_map() && is_section(key)) {
    for (const YamlNode& entry : node.entries()) collect(entry, key + "." + entry.key(), axes);
  } else {
    canonical_value(key, "", node.key_where());  // Throws, and suggests a key.
  }
}

}  // namespace

std::vector<std::string> named_values(const Parameter* parameter) {
  if (dynamic_cast<const FlagParameter*>(parameter) != nullptr) return {"false", "true"};
  std::vector<std::string> names;
  if (const auto* policy = dynamic_cast<const ChoiceParameter*>(parameter)) {
    for (const Choice& choice : policy->choices()) names.push_back(choice.name);
  }
  return names;
}

std::vector<Dimension> read_axes(const YamlNode& axes) {
  std::vector<Dimension> dimensions;
  for (const YamlNode& entry : axes.entries()) collect(entry, entry.key(), dimensions);
  return dimensions;
}

std::string canonical_value(const std::string& key, const std::string& text,
                            const SourceLocation& where) {
  Config config = Config::defaults();
  config.set(key, trim(text), where);
  return to_string(config.value(*Parameter::find(key)));
}

}  // namespace heddle::sweep
