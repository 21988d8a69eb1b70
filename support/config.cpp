#include "support/config.hpp"

#include <fmt/format.h>

#include "support/suggest.hpp"

namespace heddle {
namespace {

std::vector<void (*)(const Config&)>& rules() {
  static std::vector<void (*)(const Config&)> all;
  return all;
}

/// The nearest key, or failing that the keys of the section that `key` names or lies in.
std::string hint_for(std::string_view key) {
  const std::string section = std::string(key.substr(0, key.find('.'))) + ".";
  std::vector<std::string> keys;
  std::vector<std::string> neighbours;
  for (const Parameter* parameter : Parameter::all()) {
    keys.push_back(parameter->key());
    if (parameter->key().starts_with(section)) neighbours.push_back(parameter->key());
  }
  std::string hint = did_you_mean(key, keys);
  if (!hint.empty()) return hint;
  if (!neighbours.empty()) return "; did you mean " + list_alternatives(neighbours) + "?";
  return "; 'heddle config' lists them all";
}

const Parameter& parameter_named(std::string_view key, const SourceLocation& origin = {}) {
  if (const Parameter* parameter = Parameter::find(key)) return *parameter;
  throw InputError(origin, fmt::format("unknown parameter '{}'{}", key, hint_for(key)));
}

}  // namespace

ConfigRule::ConfigRule(void (*check)(const Config&)) { rules().push_back(check); }

Config& Config::set(std::string_view key, std::string_view text, const SourceLocation& origin) {
  const Parameter* parameter = &parameter_named(key, origin);
  try {
    settings_.insert_or_assign(parameter, Setting{parameter->parse(text), origin, next_order_++});
  } catch (const InputError& error) {
    throw InputError(origin, error.cause());
  }
  return *this;
}

Config& Config::set(std::string_view key, double value) {
  return set(key, fmt::format("{}", value));
}

std::string Config::text(std::string_view key) const {
  return to_string(value(parameter_named(key)));
}

double Config::number(std::string_view key) const {
  return std::visit(
      [&]<class Value>(const Value& held) -> double {
        if constexpr (std::is_arithmetic_v<Value>) {
          return static_cast<double>(held);
        } else {
          throw InputError(fmt::format("{} is '{}', which is no number", key, held));
        }
      },
      value(parameter_named(key)));
}

void Config::validate() const {
  for (const auto check : rules()) check(*this);
}

const ParameterValue& Config::value(const Parameter& parameter) const {
  const auto found = settings_.find(&parameter);
  return found == settings_.end() ? parameter.default_value() : found->second.value;
}

const SourceLocation* Config::origin(const Parameter& parameter) const {
  const auto found = settings_.find(&parameter);
  return found == settings_.end() ? nullptr : &found->second.origin;
}

void Config::reject(std::initializer_list<const Parameter*> involved,
                    const std::string& cause) const {
  const Setting* latest = nullptr;
  for (const Parameter* parameter : involved) {
    const auto found = settings_.find(parameter);
    if (found == settings_.end()) continue;
    if (latest == nullptr || found->second.order > latest->order) latest = &found->second;
  }
  throw InputError(latest == nullptr ? SourceLocation{} : latest->origin, cause);
}

}  // namespace heddle
