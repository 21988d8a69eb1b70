// What each fuzz target defines. docs/hardening.md says how to run them.
#pragma once

#include <string_view>

namespace heddle::fuzz {

/// Reads `bytes` as a user's file. It may throw an InputError; any other way to fail is a finding.
void read_input(std::string_view bytes);

}  // namespace heddle::fuzz
