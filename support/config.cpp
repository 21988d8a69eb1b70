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

}  // namespace

ConfigRule::ConfigRule(void (*check)(const Config&)) { rules().push_back(check); }

Config& Config::set(std::string_view key, std::string_view text, const SourceLocation& origin) {
  const Parameter* parameter = Parameter::find(key);
  if (parameter == nullptr) {
    throw InputError(origin, fmt::format("unknown parameter '{}'{}", key, hint_for(key)));
  }
  try {
    settings_.insert_or_assign(parameter, Setting{parameter->parse(text), origin, next_order_++});
  } catch (const InputError& error) {
    throw InputError(origin, error.cause());
  }
  return *this;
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
