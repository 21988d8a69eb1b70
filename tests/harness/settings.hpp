// Configs for tests, written as on the command line.
#pragma once

#include <string>
#include <vector>

#include "support/config.hpp"

namespace heddle::test {

/// Each is "key=value". Later ones win.
using Settings = std::vector<std::string>;

Settings operator+(Settings first, const Settings& second);

/// The defaults, changed by `settings`.
Config make_config(const Settings& settings);

}  // namespace heddle::test
