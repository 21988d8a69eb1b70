#include "support/config.hpp"

#include <fmt/format.h>

#include <algorithm>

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

ParameterValue parse_at(const Parameter& parameter, std::string_view text,
                        const SourceLocation& origin) {
  try {
    return parameter.parse(text);
  } catch (const InputError& error) {
    throw InputError(origin, error.cause());
  }
}

}  // namespace

ConfigRule::ConfigRule(void (*check)(const Config&)) { rules().push_back(check); }

Config& Config::set(std::string_view key, std::string_view text, const SourceLocation& origin) {
  const Parameter& parameter = parameter_named(key, origin);
  Setting setting{parse_at(parameter, text, origin), origin, next_order_++};
  places_.resize(std::max(places_.size(), parameter.number() + 1));
  uint32_t& place = places_[parameter.number()];
  if (place == 0) {
    settings_.emplace_back();
    place = settings_.size();
  }
  settings_[place - 1] = std::move(setting);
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

const Config::Setting* Config::setting_of(const Parameter& parameter) const {
  const uint32_t place = parameter.number() < places_.size() ? places_[parameter.number()] : 0;
  return place != 0 ? &settings_[place - 1] : nullptr;
}

const ParameterValue& Config::value(const Parameter& parameter) const {
  const Setting* setting = setting_of(parameter);
  return setting != nullptr ? setting->value : parameter.default_value();
}

const SourceLocation* Config::origin(const Parameter& parameter) const {
  const Setting* setting = setting_of(parameter);
  return setting != nullptr ? &setting->origin : nullptr;
}

void Config::reject(std::initializer_list<const Parameter*> involved,
                    const std::string& cause) const {
  const Setting* latest = nullptr;
  for (const Parameter* parameter : involved) {
    const Setting* setting = setting_of(*parameter);
    if (setting != nullptr && (latest == nullptr || setting->order > latest->order))
      latest = setting;
  }
  throw InputError(latest == nullptr ? SourceLocation{} : latest->origin, cause);
}

}  // namespace heddle
