// The check that every cache's size and associativity must pass.
#pragma once

#include "support/config.hpp"

namespace heddle {

/// Rejects the config unless `size`, split into `parts` if that is given, holds at least one set.
/// What is left over after the last whole set goes unused.
void require_one_set(const Config& config, const IntegerParameter& size,
                     const IntegerParameter& ways, const IntegerParameter* parts = nullptr);

}  // namespace heddle
