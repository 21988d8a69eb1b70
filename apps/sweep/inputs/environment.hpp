// The variables that a sweep was started with. Their values may be secrets, so only digests of
// them are kept.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "apps/sweep/store/input_list.hpp"

namespace heddle::sweep {

class Environment {
 public:
  /// Of this process, as it was at the first call.
  static const Environment& own();
  explicit Environment(const InputList& variables);
  InputList to_list() const;

  /// Whether a variable's value can be an input. Those that tell one terminal or cluster job from
  /// another cannot, and the search paths count by what is found on them.
  static bool counts(std::string_view name);

  /// The present state of an input of the kinds from `variable` on.
  std::string state_of(Input::Kind kind, const std::string& name) const;

 private:
  std::string digest(const std::string& variable) const;
  /// "NAME=DIGEST " for each variable that is set and that the text names.
  std::string named_in(std::string_view text, Input::Kind kind) const;
  std::string named_in_file(const std::string& path, Input::Kind kind) const;

  std::map<std::string, std::string, std::less<>> digests_;
  mutable std::map<Input, std::string> scanned_;  ///< By the file's stamp.
};

/// The first variable that differs between two states of a text; "" if there is none.
std::string first_difference(const std::string& state, const std::string& other);
/// Whether two states of a search have the same path to search, or found the same file.
bool same_search(const std::string& state, const std::string& other);

}  // namespace heddle::sweep
