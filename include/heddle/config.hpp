// The description of a machine. `heddle config` lists the keys.
#pragma once

#include <cstdint>
#include <heddle/error.hpp>
#include <memory>
#include <string>
#include <string_view>

namespace heddle::v1 {

/// A plug-in's own parameter. Declared at namespace scope, it is a key like any other in configs,
/// --set and sweeps. The key has a section, as in "scheduler.quantum". The texts must be literals.
class IntegerParameter {
 public:
  IntegerParameter(const char* key, uint64_t default_value, uint64_t min, uint64_t max,
                   const char* help);

  const char* key() const { return key_; }

 private:
  const char* key_;
};

class Config {
 public:
  /// A bundled config or a YAML file.
  explicit Config(const std::string& name = "v100");

  /// As --set. The rules between parameters are checked when a GPU is built.
  Config& set(std::string_view key, std::string_view value);
  Config& set(std::string_view key, double value);

  /// Any parameter, as a config file would give it.
  std::string text(std::string_view key) const;
  /// A parameter that is a number, or a flag as 0 or 1.
  double number(std::string_view key) const;
  uint64_t operator[](const IntegerParameter& parameter) const;

  struct State;

 private:
  std::shared_ptr<const State> state_;

  explicit Config(std::shared_ptr<const State> state);
};

}  // namespace heddle::v1
