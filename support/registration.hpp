// What the declarations of policies, parameters and counters must keep to.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

inline constexpr const char* kPlainWords = "of lower-case letters, digits and underscores";

/// Such a word needs no quoting in YAML, CSV or a shell.
bool is_plain_word(std::string_view word);
/// SECTION.NAME, of two plain words.
bool is_plain_key(std::string_view key);

/// For a declaration that is wrong. It throws an InputError, except under collect_refusals().
void refuse_registration(const std::string& cause);
/// Returns what `load` was refused, since an exception cannot safely leave the dynamic loader.
std::vector<std::string> collect_refusals(const std::function<void()>& load);

}  // namespace heddle
