#include "apps/sweep/store/store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <set>

#include "apps/host/identity.hpp"
#include "apps/sweep/store/fingerprint.hpp"
#include "apps/sweep/store/places.hpp"
#include "support/csv.hpp"
#include "support/file.hpp"
#include "support/number.hpp"
#include "support/output_file.hpp"

namespace heddle::sweep {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxOutcomeBytes = 1 << 20;
constexpr uint64_t kMaxInputListBytes = uint64_t{1} << 30;

std::string host_prefix() { return host::host_name() + "@"; }

void remove_abandoned(const fs::path& scratch_root) {
  const std::string prefix = host_prefix();
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(scratch_root, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    const auto owner = static_cast<pid_t>(parse_unsigned(name.substr(prefix.size())).value_or(0));
    if (owner > 0 && kill(owner, 0) != 0 && errno == ESRCH) fs::remove_all(entry.path(), ignored);
  }
}

/// As patterns. With `--out .` the user may have files of their own in points/ and slurm/.
std::vector<std::string> list_own_names() {
  std::string key;
  for (size_t digit = hash_texts({}).size(); digit > 0; --digit) key += "[0-9a-f]";
  return {"points/" + key + ".*", "points/.heddle-*", "slurm/[0-9]*",
          "slurm/suspects",       ".scratch",         "results.csv",
          "results.[0-9]*.csv",   "*.about.yaml"};
}

}  // namespace

Outcome outcome_of(const std::vector<std::string>& names, const std::vector<std::string>& cells) {
  Outcome outcome;
  for (size_t i = 0; i < names.size(); ++i) {
    std::string* field = names[i] == "status"     ? &outcome.status
                         : names[i] == "cause"    ? &outcome.cause
                         : names[i] == "warnings" ? &outcome.warnings
                         : names[i] == "inputs"
                             ? &outcome.inputs
                             : &outcome.figures.emplace_back(names[i], "").second;
    *field = cells[i];
  }
  return outcome;
}

Store::Store(const std::string& directory) {
  make_folder(directory + "/points");
  directory_ = fs::canonical(directory);
  remove_abandoned(directory_ + "/.scratch");
  scratch_ = fmt::format("{}/.scratch/{}{}", directory_, host_prefix(), getpid());
  check_writable(point_file("probe", ".csv"));
  make_folder(scratch_);
}

Store::~Store() {
  std::error_code ignored;
  fs::remove_all(scratch_, ignored);
}

std::string Store::point_file(const std::string& key, const std::string& extension) const {
  return fmt::format("{}/points/{}{}", directory_, key, extension);
}

std::vector<std::string> Store::scratch_files(const std::string& key) const {
  std::vector<std::string> files;
  for (const auto& entry : fs::directory_iterator(scratch_)) {
    if (entry.path().filename().string().starts_with(key + ".")) files.push_back(entry.path());
  }
  return files;
}

bool Store::owns(const std::string& path) const {
  if (!is_beneath(path, directory_)) return false;
  const std::string name = fs::path(path).lexically_relative(directory_);
  static const std::vector<std::string> patterns = list_own_names();
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) {
                               return fnmatch(pattern.c_str(), name.c_str(),
                                              FNM_PATHNAME | FNM_LEADING_DIR) == 0;
                             }) ||
         name == "points" || name == "slurm";
}

std::optional<Outcome> Store::find(const std::string& key) const {
  const std::string path = point_file(key, ".csv");
  std::string text;
  try {
    if (file_exists(path)) text = read_file(path, kMaxOutcomeBytes);
  } catch (const InputError&) {
    return std::nullopt;  // Another process has just forgotten it.
  }
  // A power cut can leave a renamed file short.
  const auto rows = parse_csv(text);
  if (!text.ends_with('\n') || rows.size() != 2 || rows[0].size() != rows[1].size() ||
      rows[0].size() < 2 || rows[0][0] != "status") {
    return std::nullopt;
  }
  return outcome_of(rows[0], rows[1]);
}

void Store::move_into_place(const std::string& key, const std::string& extension) const {
  const std::string from = scratch(key + extension);
  const std::string to = point_file(key, extension);
  std::error_code error;
  if (fs::file_size(from, error) == 0 || error) {
    fs::remove(from, error);
    fs::remove(to, error);
    return;
  }
  fs::rename(from, to, error);
  if (error) throw InputError(fmt::format("cannot write '{}': {}", to, error.message()));
}

void Store::commit(const std::string& key, const Outcome& outcome) const {
  std::set<std::string> extensions = {".json", ".log"};
  for (const std::string& file : scratch_files(key))
    extensions.insert(fs::path(file).filename().string().substr(key.size()));
  // An earlier attempt may have had more processes.
  for (int n = 2; file_exists(point_file(key, fmt::format(".{}.json", n))); ++n)
    extensions.insert(fmt::format(".{}.json", n));
  for (const std::string& extension : extensions) move_into_place(key, extension);

  std::vector<std::string> names = {"status", "cause", "warnings", "inputs"};
  std::vector<std::string> values = {outcome.status, outcome.cause, outcome.warnings,
                                     outcome.inputs};
  for (const auto& [name, text] : outcome.figures) {
    names.push_back(name);
    values.push_back(text);
  }
  write_file(point_file(key, ".csv"), csv_row(names) + csv_row(values));
}

void Store::amend_cause(const std::string& key, const std::string& cause) const {
  const std::string path = point_file(key, ".csv");
  auto rows = parse_csv(read_file(path, kMaxOutcomeBytes));
  rows.at(1).at(1) = cause;
  write_file(path, csv_row(rows[0]) + csv_row(rows[1]));
}

void Store::discard(const std::string& key) const {
  for (const std::string& file : scratch_files(key)) unlink(file.c_str());
}

void Store::forget(const std::string& key) const { unlink(point_file(key, ".csv").c_str()); }

std::string Store::record_of(const std::string& key) const {
  return file_exists(point_file(key, ".json")) ? "points/" + key + ".json" : "";
}

std::string Store::save_inputs(const InputList& list) const {
  const std::string text = to_text(list);
  std::string name = hash_texts({text});
  // A run may leave an edited file just as those before the edit did.
  while (is_edited(name)) name = hash_texts({name});
  std::error_code missing;
  if (fs::file_size(path_of_inputs(name), missing) != text.size())
    write_file(path_of_inputs(name), text);
  return name;
}

std::optional<InputList> Store::find_inputs(const std::string& name) const {
  try {
    return parse_input_list(read_file(path_of_inputs(name), kMaxInputListBytes));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<std::string> Store::input_lists() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(directory_ + "/points")) {
    if (entry.path().extension() == ".inputs") names.push_back(entry.path().stem());
  }
  return names;
}

void Store::mark_edited(const std::string& list) const {
  write_file(point_file(list, ".edited"), "");
}

bool Store::is_edited(const std::string& list) const {
  return file_exists(point_file(list, ".edited"));
}

Store::Lock::Lock(const Store& store)
    : file_(open((store.directory() + "/.scratch/lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC,
                 0666)) {
  if (file_ >= 0) flock(file_, LOCK_EX);
}

Store::Lock::~Lock() {
  if (file_ >= 0) close(file_);
}

}  // namespace heddle::sweep
