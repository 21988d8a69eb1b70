#include "apps/sweep/store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>

#include "support/csv.hpp"
#include "support/file.hpp"
#include "support/number.hpp"
#include "support/output_file.hpp"

namespace heddle::sweep {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxOutcomeBytes = 1 << 20;

std::string host_prefix() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return fmt::format("{}@", name.data());
}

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

void make_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error)
    throw InputError(fmt::format("cannot make the folder '{}': {}", path, error.message()));
}

}  // namespace

std::string Outcome::figure(const std::string& name) const {
  for (const auto& [known, text] : figures) {
    if (known == name) return text;
  }
  return "";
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

std::string Store::point_file(const std::string& key, const char* extension) const {
  return fmt::format("{}/points/{}{}", directory_, key, extension);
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
  Outcome outcome{rows[1][0], rows[1][1]};
  for (size_t i = 2; i < rows[0].size(); ++i) outcome.figures.emplace_back(rows[0][i], rows[1][i]);
  return outcome;
}

void Store::commit(const std::string& key, const Outcome& outcome) const {
  for (const char* extension : {".json", ".log"}) {
    const std::string from = scratch(key + extension);
    const std::string to = point_file(key, extension);
    std::error_code error;
    if (fs::file_size(from, error) == 0 || error) {
      fs::remove(from, error);
      fs::remove(to, error);
    } else if (fs::rename(from, to, error); error) {
      throw InputError(fmt::format("cannot write '{}': {}", to, error.message()));
    }
  }
  std::vector<std::string> names = {"status", "cause"};
  std::vector<std::string> values = {outcome.status, outcome.cause};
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

void Store::forget(const std::string& key) const { unlink(point_file(key, ".csv").c_str()); }

std::string Store::record_of(const std::string& key) const {
  return file_exists(point_file(key, ".json")) ? "points/" + key + ".json" : "";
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
