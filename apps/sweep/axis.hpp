// One parameter, and the values that a sweep gives it.
#pragma once

#include <vector>

#include "apps/sweep/space.hpp"
#include "support/yaml.hpp"

namespace heddle::sweep {

/// A dimension for each axis under `axes`, whose keys are nested or dotted. An axis is a list, the
/// word all, {from, to, step}, {from, to, times} or {powers_of_two: [first, last]}.
std::vector<Dimension> read_axes(const YamlNode& axes);

/// Those of a flag or a policy. Any other parameter has none, and nor has null.
std::vector<std::string> named_values(const Parameter* parameter);

/// The value as the table shows it, such as 32 for 0x20 and gto for GTO. Throws an InputError at
/// `where` for a bad key or value.
std::string canonical_value(const std::string& key, const std::string& text,
                            const SourceLocation& where);

}  // namespace heddle::sweep
