#include <fmt/format.h>

#include "apps/api/states.hpp"
#include "runtime/config_file.hpp"

namespace heddle::v1 {
namespace {

const ParameterValue& value_of(const Config& config, std::string_view key) {
  const Parameter* parameter = Parameter::find(key);
  if (parameter == nullptr) Config(config).set(key, "");  // Throws, and suggests a key.
  return Config::State::of(config).values.value(*parameter);
}

}  // namespace

Config::Config(const std::string& name)
    : state_(std::make_shared<State>(with_api_errors([&] { return load_config(name); }), name)) {}

Config::Config(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Config& Config::set(std::string_view key, std::string_view value) {
  auto changed = std::make_shared<State>(*state_);
  with_api_errors([&] { changed->values.set(key, value); });
  state_ = std::move(changed);
  return *this;
}

Config& Config::set(std::string_view key, double value) {
  return set(key, fmt::format("{}", value));
}

std::string Config::text(std::string_view key) const { return to_string(value_of(*this, key)); }

double Config::number(std::string_view key) const {
  return std::visit(
      [&]<class Value>(const Value& value) -> double {
        if constexpr (std::is_arithmetic_v<Value>) {
          return static_cast<double>(value);
        } else {
          throw Error(fmt::format("{} is '{}', which is no number", key, value));
        }
      },
      value_of(*this, key));
}

uint64_t Config::operator[](const IntegerParameter& parameter) const {
  return std::get<uint64_t>(value_of(*this, parameter.key()));
}

}  // namespace heddle::v1
