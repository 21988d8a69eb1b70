// The keys of a sweep file that describe its space.
#pragma once

#include "apps/sweep/space.hpp"
#include "support/yaml.hpp"

namespace heddle::sweep {

/// Reads config, set, variants, axes, together, exclude and sample.
Space read_space(const YamlNode& root, const std::vector<std::string>& workloads);

/// A map from columns, and "workload", to a value or a list of them.
Selector read_selector(const YamlNode& map, const Space& space,
                       const std::vector<std::string>& workloads);

}  // namespace heddle::sweep
