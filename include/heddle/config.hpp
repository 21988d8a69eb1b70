// The description of a machine: a value for every parameter, and where each one came from.
// `heddle config` lists the keys.
#pragma once

#include <heddle/error.hpp>
#include <heddle/parameter.hpp>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

class Config {
 public:
  /// A bundled config or a YAML file.
  explicit Config(const std::string& name = "v100");
  /// Every parameter as it is declared, which is where a file without `extends` starts.
  static Config defaults() { return Config(Unset{}); }

  /// As --set. A bad key or value throws an InputError at `origin`.
  Config& set(std::string_view key, std::string_view text, const SourceLocation& origin = {});
  Config& set(std::string_view key, double value);

  /// Checks the rules between parameters, as building a GPU does.
  void validate() const;

  template <class P>
  typename P::Value operator[](const P& parameter) const {
    return std::get<typename P::Value>(value(parameter));
  }
  const ParameterValue& value(const Parameter& parameter) const;

  /// Any parameter, as a config file would give it.
  std::string text(std::string_view key) const;
  /// A parameter that is a number, or a flag as 0 or 1.
  double number(std::string_view key) const;

  /// What the constructor was given.
  const std::string& name() const { return name_; }
  /// Where the value was set, or null if it is the default.
  const SourceLocation* origin(const Parameter& parameter) const;

  /// For rules: throws an InputError located at whichever of `involved` was set last.
  [[noreturn]] void reject(std::initializer_list<const Parameter*> involved,
                           const std::string& cause) const;

 private:
  struct Unset {};
  struct Setting {
    ParameterValue value;
    SourceLocation origin;
    unsigned order;
  };

  explicit Config(Unset /*nothing*/) {}

  /// Null if it has none.
  const Setting* setting_of(const Parameter& parameter) const;

  std::string name_;
  std::vector<Setting> settings_;
  std::vector<uint32_t> places_;  ///< By a parameter's number: its setting, counted from 1.
  unsigned next_order_ = 0;
};

}  // namespace heddle
