#include "apps/sweep/slurm_array.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "apps/host/identity.hpp"
#include "apps/sweep/store/fingerprint.hpp"
#include "support/file.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

namespace fs = std::filesystem;

/// Paths reach the script as arguments, so no text of the user's is ever read by a shell.
constexpr std::string_view kScript = R"(#!/bin/sh
[ -e "$SLURM_ARRAY_TASK_ID.yaml" ] || exit 0
exec "$@" "$SLURM_ARRAY_TASK_ID.yaml" >>"$SLURM_ARRAY_TASK_ID.log" 2>&1
)";

fs::path root_of(const Store& store) { return fs::path(store.directory()) / "slurm"; }

/// Where Slurm is to write its own words about a task. It reads the whole path as a pattern, in
/// which some releases have no way to spell a backslash; squeue and sacct are then left.
std::string log_pattern(const std::string& folder) {
  if (folder.find('\\') != std::string::npos) return "/dev/null";
  return join(split(folder, '%'), "%%") + "/%a.log";
}

/// "" if there is no such file.
std::string text_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::vector<std::string> lines_of(const fs::path& path) {
  std::vector<std::string> lines = split(text_of(path), '\n');
  lines.pop_back();
  return lines;
}

}  // namespace

TaskArray TaskArray::create(const Store& store) {
  const fs::path root = root_of(store);
  std::error_code error;
  fs::create_directory(root, error);
  for (size_t number = 1; !error; ++number) {
    const fs::path folder = root / std::to_string(number);
    if (!fs::create_directory(folder, error)) continue;
    write_file(folder / "task.sh", kScript);
    return TaskArray(folder);
  }
  throw InputError(fmt::format("cannot make a folder in '{}': {}", root.string(), error.message()));
}

std::vector<TaskArray> TaskArray::open_in(const Store& store) {
  std::error_code no_arrays;
  const std::set<fs::path> folders(fs::directory_iterator(root_of(store), no_arrays), {});
  std::vector<TaskArray> arrays;
  for (const fs::path& folder : folders) {
    const std::vector<std::string> id = lines_of(folder / "id");
    if (id.empty()) continue;
    TaskArray array(folder);
    const std::vector<std::string> parts = split(id[0] + ";", ';');
    array.id_ = {parts[0], parts[1]};
    for (const std::string& line : lines_of(folder / "keys"))
      array.tasks_.push_back(split(line, ' '));
    arrays.push_back(std::move(array));
  }
  return arrays;
}

void TaskArray::add_task(const std::vector<Job>& jobs) {
  std::string list;
  Keys keys;
  for (const Job& job : jobs) {
    list += to_yaml(job);
    keys.push_back(job.key);
  }
  write_file(list_file(tasks_.size()), list);
  tasks_.push_back(std::move(keys));
}

std::vector<std::string> TaskArray::sbatch_arguments(const Store& store, size_t at_once) const {
  const std::string throttle = at_once == 0 ? "" : fmt::format("%{}", at_once);
  return {fmt::format("--array=0-{}{}", tasks_.size() - 1, throttle),
          "--chdir=" + folder_,
          "--output=" + log_pattern(folder_),
          "--error=" + log_pattern(folder_),
          "--open-mode=truncate",  // A task that is requeued starts afresh.
          folder_ + "/task.sh",
          host::own_program(),
          "sweep-task",
          store.directory(),
          build_hash()};
}

void TaskArray::set_id(const JobId& id) {
  id_ = id;
  std::string keys;
  for (const Keys& task : tasks_) keys += join(task, " ") + "\n";
  write_file(folder_ + "/keys", keys);
  write_file(folder_ + "/id", to_string(id) + "\n");
}

void TaskArray::close() const {
  std::error_code ignored;
  for (size_t task = 0; task < tasks_.size(); ++task) fs::remove(list_file(task), ignored);
  for (const char* file : {"/id", "/keys"}) fs::remove(folder_ + file, ignored);
}

void TaskArray::remove() const {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string TaskArray::log_name(size_t task) const {
  return fmt::format("slurm/{}/{}.log", fs::path(folder_).filename().string(), task);
}

std::string TaskArray::read_log(size_t task) const {
  const std::string path = fmt::format("{}/{}.log", folder_, task);
  return file_exists(path) ? read_file(path, kMaxReplyBytes) : "";
}

std::string TaskArray::list_file(size_t task) const {
  return fmt::format("{}/{}.yaml", folder_, task);
}

TaskArray::Keys read_suspects(const Store& store) { return lines_of(root_of(store) / "suspects"); }

void add_suspects(const Store& store, const TaskArray::Keys& keys) {
  std::ofstream file(root_of(store) / "suspects", std::ios::app);
  for (const std::string& key : keys) file << key << '\n';
}

}  // namespace heddle::sweep
