// Counters belong to units, so only a machine that has been built can tell which there are.
#pragma once

#include "support/statistics.hpp"

namespace heddle::cli {

/// The counters of an empty kernel on a machine for each choice of each policy.
Statistics counters_of_every_machine();

}  // namespace heddle::cli
