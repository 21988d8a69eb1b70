// Spelling help for error messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle {

/// "; did you mean 'x'?" for the candidate nearest to `word`, or "" when none is near.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates);

/// "a, b or c".
std::string list_alternatives(const std::vector<std::string>& words);

std::string to_lower(std::string_view text);

}  // namespace heddle
