#include "apps/sweep/inputs/input_checker.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "apps/host/identity.hpp"
#include "apps/sweep/inputs/environment.hpp"
#include "apps/sweep/store/fingerprint.hpp"
#include "apps/sweep/store/places.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

namespace fs = std::filesystem;
using Kind = Input::Kind;

time_t time_of_change(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_ctime : 0;
}

const char* fate(const std::string& before, const std::string& now) {
  return now == kAbsent ? "is gone" : before == kAbsent ? "is new" : "has changed";
}

std::string changed_variable(const std::string& name) {
  return name.empty() ? "" : fmt::format("the variable {} has changed", name);
}

}  // namespace

InputChecker::InputChecker(const Store& store, const std::string& directory)
    : store_(store), directory_(normal_path(directory)) {}

std::string InputChecker::change(const Outcome& outcome) {
  if (!outcome.has_input_list()) return "";
  const auto [answer, is_new] = changes_.try_emplace(outcome.inputs);
  if (is_new) answer->second = first_change(outcome.inputs);
  return answer->second;
}

void InputChecker::remember_edits() const {
  for (const std::string& list : edited_) store_.mark_edited(list);
}

std::string InputChecker::first_change(const std::string& list_name) {
  std::optional<InputList> list = store_.find_inputs(list_name);
  if (!list) return "the list of a run's inputs is lost";
  const Past past{std::move(*list), list_name};
  std::string first;
  for (const Input& input : past.list.inputs) {
    if (!first.empty() && input.kind != Kind::updated) continue;
    const std::string change = change_in(input, past);
    if (first.empty()) first = change;
  }
  return first;
}

std::string InputChecker::change_in(const Input& input, const Past& past) {
  const auto now = [&](const std::string& name) {
    return Environment::own().state_of(input.kind, name);
  };
  const auto found_elsewhere = [&](const char* searcher) {
    return fmt::format("{} leads to another '{}'", searcher, input.name);
  };
  switch (input.kind) {
    case Kind::file:
      return change_in_file(input, past);
    case Kind::updated:
      return change_in_updated(input, past);
    case Kind::listing:
      return change_in_listing(input, past);
    case Kind::variable:
      return changed_variable(now(input.name) == input.state ? "" : input.name);
    case Kind::command:
      return changed_variable(first_difference(input.state, now(input.name)));
    case Kind::words:
    case Kind::letters:
      if (past.list.host != host::host_name() && is_system_file(input.name)) return "";
      return changed_variable(first_difference(input.state, now(present(input.name, past))));
    case Kind::program:
      return same_search(input.state, now(input.name)) ? "" : found_elsewhere("PATH");
    case Kind::library:
      return same_search(input.state, now(input.name)) ? "" : found_elsewhere("LD_LIBRARY_PATH");
    case Kind::installed:
      if (past.list.host != host::host_name() || now(input.name) == input.state) return "";
      return found_elsewhere("the loader's cache");
    case Kind::output:
      break;
  }
  return "";
}

/// After a move, a run may reach the file by its old path or by the new, so both must hold.
std::string InputChecker::change_in_file(const Input& input, const Past& past) {
  // A compute node has folders of its own, such as its scratch space.
  const bool is_outer_folder =
      input.state == kFolder && !is_beneath(input.name, past.list.directory);
  if (is_outer_folder && past.list.host != host::host_name()) return "";
  const std::string old_place = file_stamp(input.name) == kAbsent ? "" : input.name;
  for (const std::string& path : {present(input.name, past), old_place}) {
    if (path.empty()) continue;
    const std::string now = hash_file(path);
    if (now == input.state || is_other_hosts_own(path, past)) continue;
    if (now == kAbsent && outputs().contains(path)) continue;  // A cache that another run had made.
    return fmt::format("{} {}", quoted(path), fate(input.state, now));
  }
  return "";
}

/// As with a cache, it may be gone, or as any run left it.
std::string InputChecker::change_in_updated(const Input& input, const Past& past) {
  const std::string path = present(input.name, past);
  const std::string now = hash_file(path);
  const auto is_as_left = [&] {
    const auto left = outputs().find(path);
    return left != outputs().end() && left->second.contains(now);
  };
  if ((now == input.state || now == kAbsent || is_as_left()) && !store_.is_edited(past.name))
    return "";
  edited_.insert(past.name);
  return quoted(path) + " has changed";
}

std::string InputChecker::change_in_listing(const Input& input, const Past& past) {
  const size_t star = std::min(input.name.rfind("/*"), input.name.size());
  const std::string folder = present(input.name.substr(0, star), past);
  const std::string ending = input.name.substr(std::min(star + 2, input.name.size()));
  if (is_other_hosts_own(folder, past)) return "";
  std::map<std::string, int> balance;
  for (const std::string& name : split(input.state, '/')) --balance[name];
  for (const std::string& name : split(listing_of(folder), '/')) ++balance[name];
  for (const auto& [name, count] : balance) {
    const std::string path = fs::path(folder) / name;
    if (count == 0 || name.empty() || !name.ends_with(ending) || is_host_state(path)) continue;
    if (path == store_.directory() || store_.owns(path) || outputs().contains(path)) continue;
    return fmt::format("{} {}", quoted(path), count > 0 ? "is new" : "is gone");
  }
  return "";
}

/// A compute node's /usr need not be this host's. A difference that is older than the run is no
/// change.
bool InputChecker::is_other_hosts_own(const std::string& path, const Past& past) const {
  return past.list.host != host::host_name() && is_system_file(path) &&
         time_of_change(path) < time_of_change(store_.path_of_inputs(past.name));
}

std::string InputChecker::moved(const std::string& path, const Past& past) const {
  if (past.list.directory == directory_ || is_system_file(path)) return path;
  const fs::path relative = fs::path(path).lexically_relative(past.list.directory);
  return relative == "." ? fs::path(directory_) : directory_ / relative;
}

/// What lay in the sweep's folder has moved with it. Anything else may have.
std::string InputChecker::present(const std::string& path, const Past& past) const {
  const std::string counterpart = moved(path, past);
  return is_beneath(path, past.list.directory) || file_stamp(counterpart) != kAbsent ? counterpart
                                                                                     : path;
}

std::string InputChecker::quoted(const std::string& path) const {
  return fmt::format("'{}'", is_beneath(path, directory_)
                                 ? fs::path(path).lexically_relative(directory_).string()
                                 : path);
}

const std::map<std::string, std::set<std::string>>& InputChecker::outputs() {
  if (outputs_) return *outputs_;
  outputs_.emplace();
  for (const std::string& name : store_.input_lists()) {
    const Past past{store_.find_inputs(name).value_or(InputList{}), name};
    for (const Input& input : past.list.inputs) {
      if (input.kind == Kind::output || input.kind == Kind::updated)
        (*outputs_)[present(input.name, past)].insert(input.state);
    }
  }
  return *outputs_;
}

std::string Agreement::admit(const Outcome& outcome) {
  if (!outcome.has_input_list()) return "";
  const auto [answer, is_new] = answers_.try_emplace(outcome.inputs);
  if (!is_new) return answer->second;
  std::vector<Input> inputs = store_.find_inputs(outcome.inputs).value_or(InputList{}).inputs;
  std::erase_if(inputs, [](const Input& input) {
    if (input.kind == Kind::file || input.kind == Kind::words) return is_system_file(input.name);
    return input.kind != Kind::variable && input.kind != Kind::command;
  });
  for (const Input& input : inputs) {
    const auto known = states_.find({input.kind, input.name});
    if (known == states_.end() || known->second == input.state) continue;
    const bool is_text = input.kind == Kind::words || input.kind == Kind::command;
    return answer->second = is_text ? first_difference(known->second, input.state) : input.name;
  }
  for (const Input& input : inputs) states_.emplace(Input{input.kind, input.name}, input.state);
  return "";
}

}  // namespace heddle::sweep
