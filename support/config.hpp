// A value for every parameter, and where each one came from.
#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "support/error.hpp"
#include "support/parameter.hpp"

namespace heddle {

class Config {
 public:
  /// Parses and stores one value. Throws an InputError at `origin` for a bad key or value.
  Config& set(std::string_view key, std::string_view text, const SourceLocation& origin = {});

  /// Checks every ConfigRule. Call it once all values are set.
  void validate() const;

  template <class P>
  typename P::Value operator[](const P& parameter) const {
    return std::get<typename P::Value>(value(parameter));
  }

  const ParameterValue& value(const Parameter& parameter) const;

  /// Where the value was set, or null if it is the default.
  const SourceLocation* origin(const Parameter& parameter) const;

  /// For rules: throws an InputError located at whichever of `involved` was set last.
  [[noreturn]] void reject(std::initializer_list<const Parameter*> involved,
                           const std::string& cause) const;

 private:
  struct Setting {
    ParameterValue value;
    SourceLocation origin;
    unsigned order;
  };

  std::map<const Parameter*, Setting> settings_;
  unsigned next_order_ = 0;
};

/// A condition on several parameters, declared at namespace scope beside them. The function calls
/// Config::reject when the condition does not hold.
struct ConfigRule {
  explicit ConfigRule(void (*check)(const Config&));
};

}  // namespace heddle
