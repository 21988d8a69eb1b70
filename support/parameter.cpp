#include <heddle/parameter.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <heddle/error.hpp>

#include "support/number.hpp"
#include "support/registration.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace heddle {
namespace {

size_t declarations = 0;

std::vector<const Parameter*>& declared() {
  static std::vector<const Parameter*> parameters;
  return parameters;
}

auto position_of(std::string_view key) {
  return std::lower_bound(declared().begin(), declared().end(), key,
                          [](const Parameter* p, std::string_view k) { return p->key() < k; });
}

}  // namespace

std::string to_string(const ParameterValue& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

Parameter::Parameter(std::string key, ParameterValue default_value, const char* unit,
                     const char* help)
    : key_(std::move(key)),
      default_(std::move(default_value)),
      unit_(unit),
      help_(help),
      number_(declarations++) {
  if (!is_plain_key(key_)) {
    object(fmt::format("must be SECTION.NAME, {}", kPlainWords));
  } else if (find(key_) != nullptr) {
    object("exists already");
  } else {
    declared().insert(position_of(key_), this);
  }
}

void Parameter::object(const std::string& cause) const {
  refuse_registration(fmt::format("the parameter '{}' {}", key_, cause));
}

Parameter::~Parameter() { std::erase(declared(), this); }

const std::vector<const Parameter*>& Parameter::all() { return declared(); }

const Parameter* Parameter::find(std::string_view key) {
  const auto found = position_of(key);
  return found != declared().end() && (*found)->key() == key ? *found : nullptr;
}

void Parameter::refuse(std::string_view text, const std::string& hint) const {
  throw InputError(
      fmt::format("{} must be {}, not '{}'{}", key_, legal_values(), shorten(text, 60), hint));
}

IntegerParameter::IntegerParameter(std::string key, uint64_t default_value, Range range,
                                   const char* unit, const char* help)
    : Parameter(std::move(key), default_value, unit, help), range_(range) {
  if (default_value < range.min || default_value > range.max)
    object("has a default outside its range");
}

ParameterValue IntegerParameter::parse(std::string_view text) const {
  const std::optional<uint64_t> value = unit() == "bytes" ? parse_size(text) : parse_unsigned(text);
  if (!value || *value < range_.min || *value > range_.max) refuse(text);
  if (range_.step == kPowerOfTwo && !std::has_single_bit(*value)) refuse(text);
  return *value;
}

std::string IntegerParameter::legal_values() const {
  return fmt::format("{} from {} to {}",
                     range_.step == kPowerOfTwo ? "a power of two" : "a whole number", range_.min,
                     range_.max);
}

RealParameter::RealParameter(std::string key, double default_value, Range range, const char* unit,
                             const char* help)
    : Parameter(std::move(key), default_value, unit, help), range_(range) {
  if (default_value < range.min || default_value > range.max)
    object("has a default outside its range");
}

ParameterValue RealParameter::parse(std::string_view text) const {
  const std::optional<double> value = parse_real(text);
  const bool in_range = value && *value >= range_.min && *value <= range_.max;
  if (!in_range) refuse(text);
  return *value;
}

std::string RealParameter::legal_values() const {
  return fmt::format("a number from {} to {}", range_.min, range_.max);
}

FlagParameter::FlagParameter(std::string key, bool default_value, const char* help)
    : Parameter(std::move(key), default_value, "", help) {}

ParameterValue FlagParameter::parse(std::string_view text) const {
  const std::optional<bool> value = parse_flag(text);
  if (!value) refuse(text);
  return *value;
}

std::string FlagParameter::legal_values() const { return "true or false"; }

ChoiceParameter::ChoiceParameter(std::string key, const char* default_value,
                                 std::vector<Choice> choices, const char* help)
    : ChoiceParameter(
          std::move(key), default_value, [fixed = std::move(choices)] { return fixed; }, help) {}

ChoiceParameter::ChoiceParameter(std::string key, const char* default_value,
                                 std::function<std::vector<Choice>()> choices, const char* help)
    : Parameter(std::move(key), std::string(default_value), "", help),
      choices_(std::move(choices)) {}

ParameterValue ChoiceParameter::parse(std::string_view text) const {
  const std::vector<std::string> legal = names();
  for (const std::string& name : legal) {
    if (to_lower(name) == to_lower(text)) return name;
  }
  refuse(text, did_you_mean(text, legal));
}

std::string ChoiceParameter::legal_values() const { return list_alternatives(names()); }

std::vector<std::string> ChoiceParameter::names() const {
  std::vector<std::string> all;
  for (const Choice& choice : choices()) all.push_back(choice.name);
  return all;
}

}  // namespace heddle
