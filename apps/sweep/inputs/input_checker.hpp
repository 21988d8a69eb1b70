// Tells whether the inputs of finished runs are still as they were.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "apps/sweep/store/input_list.hpp"
#include "apps/sweep/store/store.hpp"

namespace heddle::sweep {

/// It remembers its answers, so it stands for one moment.
class InputChecker {
 public:
  /// `directory` is where runs would start now.
  InputChecker(const Store& store, const std::string& directory);

  /// What has changed for a run with this outcome, as in "'data.txt' has changed"; "" if nothing.
  std::string change(const Outcome& outcome);
  /// Call this before running again. The new runs will rewrite the files that the old ones read and
  /// wrote, and that would hide an edit to one of them.
  void remember_edits() const;

 private:
  struct Past {
    InputList list;
    std::string name;  ///< In the store.
  };

  std::string first_change(const std::string& list_name);
  std::string change_in(const Input& input, const Past& past);
  std::string change_in_file(const Input& input, const Past& past);
  std::string change_in_updated(const Input& input, const Past& past);
  std::string change_in_listing(const Input& input, const Past& past);
  bool is_other_hosts_own(const std::string& path, const Past& past) const;
  /// The path's counterpart, if the sweep has been moved or copied with its files.
  std::string moved(const std::string& path, const Past& past) const;
  std::string present(const std::string& path, const Past& past) const;
  std::string quoted(const std::string& path) const;
  /// The paths that any run in the store wrote, with the hashes that they were left with.
  const std::map<std::string, std::set<std::string>>& outputs();

  const Store& store_;
  std::string directory_;
  std::map<std::string, std::string> changes_;  ///< By list.
  std::set<std::string> edited_;                ///< Lists with an updated file that was edited.
  std::optional<std::map<std::string, std::set<std::string>>> outputs_;
};

/// Keeps runs that saw different versions of one input out of one table.
class Agreement {
 public:
  explicit Agreement(const Store& store) : store_(store) {}

  /// The input on which the run differs from those admitted before. If none, it is admitted.
  std::string admit(const Outcome& outcome);

 private:
  const Store& store_;
  std::map<std::string, std::string> answers_;  ///< By list.
  std::map<Input, std::string> states_;
};

}  // namespace heddle::sweep
