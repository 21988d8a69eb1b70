#include "apps/sweep/inputs/environment.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "apps/cudart/shared/elf_file.hpp"
#include "apps/sweep/store/fingerprint.hpp"
#include "support/file.hpp"
#include "support/mapped_file.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

using Kind = Input::Kind;

constexpr std::array kUncounted = {
    "PATH", "LD_LIBRARY_PATH",
    // Of a shell, a terminal or a login. COLUMNS and LINES may as well size a matrix.
    "_", "PWD", "OLDPWD", "SHLVL", "TERM", "TERM_*", "COLORTERM", "DISPLAY", "WINDOWID", "TMUX",
    "TMUX_*", "STY", "GPG_TTY", "SSH_*", "XDG_SESSION_*", "XDG_RUNTIME_DIR", "DBUS_*", "VSCODE_*",
    // It changes no result.
    "HEDDLE_THREADS",
    // Of a cluster's job.
    "HOSTNAME", "TMPDIR", "ENVIRONMENT", "SLURM*", "SBATCH_*", "PBS_*", "LSB_*", "SGE_*", "JOB_ID"};

std::string digest_of(std::string_view value) { return hash_texts({std::string(value)}); }

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// "APP_SIZE" is also named by "APP_", to which a script may add the rest.
bool has_word(std::string_view text, std::string_view name) {
  const std::string_view stem = name.substr(0, name.find('_', 1));
  for (size_t at = text.find(stem); at != text.npos; at = text.find(stem, at + 1)) {
    if (at != 0 && is_word_character(text[at - 1])) continue;
    const auto* end = std::find_if_not(text.begin() + at, text.end(), is_word_character);
    const std::string_view word(text.begin() + at, end);
    if (word == name || (word.size() > 1 && word.ends_with('_') && name.starts_with(word)))
      return true;
  }
  return false;
}

/// The part of a file that can hold names: a program's constants, or all of a text.
std::string_view text_of(std::string_view bytes) {
  if (cudart::ElfFile::is_one(bytes)) return cudart::ElfFile(bytes).section(".rodata");
  return bytes.substr(0, 256).find('\0') == bytes.npos ? bytes : "";
}

std::string first_on_path(const char* variable, const std::string& name, int mode) {
  const char* folders = std::getenv(variable);
  if (folders == nullptr) return "";
  for (const std::string& folder : split(folders, ':')) {
    std::string path = (folder.empty() ? "." : folder) + "/" + name;
    // What a relative folder holds depends on where the run is, so it counts as a find.
    if (!path.starts_with('/')) return path + ':' + digest_of(folders);
    if (access(path.c_str(), mode) == 0 && !is_directory(path)) return path;
  }
  return "";
}

/// The cache of ldconfig ends in the paths of its libraries, as C strings.
std::string installed_paths(const std::string& library) {
  constexpr const char* kCache = "/etc/ld.so.cache";
  static const std::vector<std::string> strings =
      split(file_exists(kCache) ? read_file(kCache, uint64_t{1} << 30) : "", '\0');
  const std::string ending = "/" + library;
  std::string paths;
  for (const std::string& path : strings) {
    if (path.starts_with('/') && path.ends_with(ending)) paths += path + ':';
  }
  return paths;
}

InputList own_variables() {
  InputList list;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals == 0 || equals == text.npos) continue;
    list.inputs.push_back(
        {Kind::variable, std::string(text.substr(0, equals)), digest_of(text.substr(equals + 1))});
  }
  return list;
}

}  // namespace

const Environment& Environment::own() {
  static const Environment environment(own_variables());
  return environment;
}

Environment::Environment(const InputList& variables) {
  for (const Input& variable : variables.inputs) digests_.emplace(variable.name, variable.state);
}

InputList Environment::to_list() const {
  InputList list;
  for (const auto& [name, value] : digests_) list.inputs.push_back({Kind::variable, name, value});
  return list;
}

bool Environment::counts(std::string_view name) {
  const std::string text(name);
  return std::ranges::none_of(
      kUncounted, [&](const char* pattern) { return fnmatch(pattern, text.c_str(), 0) == 0; });
}

std::string Environment::state_of(Kind kind, const std::string& name) const {
  switch (kind) {
    case Kind::variable:
      return digest(name);
    case Kind::command:
      return named_in(name, kind);
    case Kind::program:
      return digest("PATH") + ' ' + first_on_path("PATH", name, X_OK);
    case Kind::library:
      return digest("LD_LIBRARY_PATH") + ' ' + first_on_path("LD_LIBRARY_PATH", name, R_OK);
    case Kind::installed:
      return installed_paths(name);
    default:
      return named_in_file(name, kind);
  }
}

std::string Environment::digest(const std::string& variable) const {
  const auto found = digests_.find(variable);
  return found == digests_.end() ? "unset" : found->second;
}

std::string Environment::named_in(std::string_view text, Kind kind) const {
  std::set<std::string> values;
  std::set<std::string_view> names;
  for (const auto& [name, value] : digests_) {
    // A linker stores "SIZE" as the end of "PAGESIZE", and Go's strings have no gaps at all.
    const bool is_named =
        kind == Kind::letters ? text.find(name) != text.npos : has_word(text, name);
    if (!is_named || !counts(name)) continue;
    names.insert(name);
    values.insert(value);
  }
  std::string state;
  for (const auto& [name, value] : digests_) {
    // The second is for ${!NAME}, where one variable's value is the name of another.
    if (names.contains(name) || (values.contains(digest_of(name)) && counts(name)))
      state += fmt::format("{}={} ", name, value);
  }
  return state;
}

std::string Environment::named_in_file(const std::string& path, Kind kind) const {
  const auto [scan, is_new] = scanned_.try_emplace({kind, path, file_stamp(path)});
  if (!is_new) return scan->second;
  try {
    scan->second = named_in(text_of(MappedFile(path).bytes()), kind);
  } catch (const InputError&) {
    scan->second.clear();  // What cannot be read or loaded names nothing.
  }
  return scan->second;
}

std::string first_difference(const std::string& state, const std::string& other) {
  std::set<std::string> unmatched;
  for (const std::string& entry : split(state + other, ' ')) {
    if (!entry.empty() && unmatched.erase(entry) == 0) unmatched.insert(entry);
  }
  return unmatched.empty() ? "" : unmatched.begin()->substr(0, unmatched.begin()->find('='));
}

// On one path, the places that were tried are inputs of their own.
bool same_search(const std::string& state, const std::string& other) {
  const auto path = [](const std::string& text) { return text.substr(0, text.find(' ')); };
  const auto found = [](const std::string& text) { return text.substr(text.find(' ') + 1); };
  return path(state) == path(other) || found(state) == found(other);
}

}  // namespace heddle::sweep
