// The rules between parameters, which Config::validate() checks.
#pragma once

#include <heddle/config.hpp>

namespace heddle {

/// A condition on several parameters, declared at namespace scope beside them. The function calls
/// Config::reject when the condition does not hold.
struct ConfigRule {
  explicit ConfigRule(void (*check)(const Config&));
};

}  // namespace heddle
