#include "apps/sweep/inputs/usage.hpp"

#include <algorithm>
#include <filesystem>

#include "apps/host/identity.hpp"
#include "apps/sweep/store/fingerprint.hpp"
#include "apps/sweep/store/places.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace heddle::sweep {
namespace {

namespace fs = std::filesystem;
using Kind = Input::Kind;

/// The loader and bash read these without getenv.
constexpr const char* kAlwaysRead[] = {"LD_PRELOAD", "BASH_ENV"};

/// Those are in the run's key.
bool is_part_of_heddle(const std::string& path) {
  static const std::set<std::string> files = [] {
    std::set<std::string> paths;
    for (const std::string& file : build_files()) paths.insert(normal_path(file));
    return paths;
  }();
  return files.contains(path);
}

bool is_library(const fs::path& path) {
  const std::string name = path.filename();
  return name.ends_with(".so") || name.find(".so.") != std::string::npos;
}

std::set<fs::path> folders_on_path() {
  const char* path = std::getenv("PATH");
  std::set<fs::path> folders;
  for (const std::string& folder : split(path == nullptr ? "" : path, ':'))
    folders.insert((fs::path(folder) / "x").parent_path());
  return folders;
}

}  // namespace

Usage::Usage(const std::vector<Access>& log, const Store& store) {
  for (const Access& access : log) {
    if (access.use == Use::give_up) {
      gap_ = access.name;
    } else if (access.use == Use::variable) {
      variables_.insert(access.name);
    } else if (!is_host_state(access.target) && !is_part_of_heddle(access.target)) {
      note(access, store);
    }
  }
  for (auto& [path, file] : files_) {
    if (!file.has(Use::modify) && !file.has(Use::replace)) continue;
    // Many programs open for writing what they only read.
    file.is_output = !is_stamp_of_file(file.stamp) || file_stamp(path) != file.stamp;
  }
  drop_temporaries();
}

void Usage::note(const Access& access, const Store& store) {
  const bool is_listing = access.use == Use::list || access.use == Use::import;
  if (store.owns(is_listing ? access.target + "/*" : access.target)) return;
  for (const std::string& path : paths_of(access)) {
    if (is_listing) {
      listings_.push_back({access.use, path, path, access.state});
    } else {
      add(path, access);
    }
  }
  // A link above the sweep's own folder would only keep that from moving.
  if (access.state == kFolder && access.name != access.target && !is_host_state(access.name) &&
      !is_system_file(access.target) && !is_beneath(store.directory(), access.target)) {
    if (std::error_code gone; fs::is_symlink(access.name, gone))
      linked_folders_.emplace(access.name, access.target);
  }
}

/// What is reached from an open folder no longer shows the link by which that was opened.
std::set<std::string> Usage::paths_of(const Access& access) const {
  std::set<std::string> paths = {access.target, access.name};
  for (const auto& [link, folder] : linked_folders_) {
    if (access.target == folder || is_beneath(access.target, folder))
      paths.insert(link + access.target.substr(folder.size()));
  }
  return paths;
}

void Usage::add(const std::string& path, const Access& access) {
  File& file =
      files_.try_emplace(path, File{access.target, access.state, access.use}).first->second;
  file.uses.insert(access.use);
}

/// Drops links that are gone again or lead to outputs, and all but outputs in folders that it made.
void Usage::drop_temporaries() {
  std::set<fs::path> outputs;
  std::set<fs::path> made;
  for (const auto& [path, file] : files_) {
    if (file.is_output) outputs.insert(path);
    if (file.is_output && file.stamp == kAbsent) made.insert(path);
  }
  const auto is_own = [&](fs::path path) {
    while (path.has_relative_path() && !made.contains(path)) path = path.parent_path();
    return path.has_relative_path();
  };
  std::erase_if(files_, [&](const auto& entry) {
    const auto& [path, file] = entry;
    if (path == file.target) return !file.is_output && is_own(path);
    return file.is_output || outputs.contains(file.target) || is_own(path) ||
           (file.stamp != kAbsent && file_stamp(path) == kAbsent);
  });
  std::erase_if(listings_, [&](const Access& listing) { return is_own(listing.target); });
}

std::set<std::string> Usage::written() const {
  std::set<std::string> paths;
  for (const auto& [path, file] : files_) {
    if (file.is_output && file_stamp(path) != kFolder) paths.insert(path);
  }
  return paths;
}

std::string Usage::first_read(const std::set<std::string>& paths) const {
  for (const auto& [path, file] : files_) {
    if (file.was_read() && paths.contains(path)) return path;
  }
  return "";
}

std::string Usage::disturbed_file() const {
  for (const auto& [path, file] : files_) {
    if (!file.is_output && is_stamp_of_file(file.stamp) && file_stamp(path) != file.stamp)
      return path;
  }
  return "";
}

InputList Usage::inputs(const Job& job, const Environment& environment) const {
  InputList list{host::host_name(), normal_path(job.directory)};
  for (const auto& [path, file] : files_) {
    if (const std::optional<Input> input = state_of(path, file, job)) list.inputs.push_back(*input);
  }
  for (const Access& listing : listings_) {
    for (Input& input : listings(listing, job)) list.inputs.push_back(std::move(input));
  }
  for (const Input& input : from_environment(job))
    list.inputs.push_back({input.kind, input.name, environment.state_of(input.kind, input.name)});
  return list;
}

std::optional<Input> Usage::state_of(const std::string& path, const File& file,
                                     const Job& job) const {
  if (file.is_output) {
    const std::string now = file_stamp(path);
    const bool is_used_up = now == kAbsent && file.stamp != kAbsent;
    if (file.was_read() && file.first != Use::replace && (is_stamp_of_file(now) || is_used_up))
      return Input{Kind::updated, path, hash_file(path)};
    // A temporary file matters only where a listing may have caught it.
    const std::string folder = fs::path(path).parent_path();
    const bool is_listed = std::ranges::count(listings_, folder, &Access::target) != 0;
    if (now == kAbsent && !is_listed && folder != job.directory) return std::nullopt;
    return Input{Kind::output, path};
  }
  if (is_stamp_of_file(file.stamp)) return Input{Kind::file, path, hash_file(path)};
  const bool is_outside = file.stamp != kAbsent && !is_beneath(path, job.directory);
  if (is_outside && (file.stamp != kFolder || is_on_the_way(path, job))) return std::nullopt;
  return Input{Kind::file, path, file.stamp};
}

/// Such a folder may move with the sweep or be one job's own, and its files speak for it.
bool Usage::is_on_the_way(const std::string& folder, const Job& job) const {
  const auto leads_to = [&](const std::string& path) { return is_beneath(path + "/", folder); };
  const auto next = files_.lower_bound(folder + "/");
  const char* const temporary = std::getenv("TMPDIR");
  return (next != files_.end() && leads_to(next->first)) || leads_to(job.directory) ||
         (temporary != nullptr && leads_to(normal_path(temporary)));
}

/// Python lists the folders of its scripts, which also fill with notes and plots. There, only the
/// kinds of file that the run used count.
std::vector<Input> Usage::listings(const Access& listing, const Job& job) const {
  std::set<std::string> extensions;
  for (const auto& [path, file] : files_) {
    if (!file.is_output && is_stamp_of_file(file.stamp) &&
        fs::path(path).parent_path() == listing.target && fs::path(path).has_extension()) {
      extensions.insert(fs::path(path).extension());
    }
  }
  const bool has_scripts =
      extensions.contains(".py") || listing.target == normal_path(job.directory);
  if (listing.use == Use::list || !has_scripts)
    return {{Kind::listing, listing.target + "/*", listing.state}};
  extensions.insert({".py", ".so"});
  std::vector<Input> inputs;
  for (const std::string& extension : extensions) {
    Input& input = inputs.emplace_back(Input{Kind::listing, listing.target + "/*" + extension});
    for (const std::string& name : split(listing.state, '/')) {
      if (name.ends_with(extension)) input.state += name + '/';
    }
  }
  return inputs;
}

/// Shells and interpreters take the whole environment at once, so there is no call to hear. But to
/// use a variable they must name it, on the command line or in a file of the run.
std::set<Input> Usage::from_environment(const Job& job) const {
  std::set<Input> inputs;
  for (const char* name : kAlwaysRead) inputs.insert({Kind::variable, name});
  for (const std::string& name : variables_) {
    if (Environment::counts(name)) inputs.insert({Kind::variable, name});
  }
  const auto command = std::ranges::find(job.words, "--");
  inputs.insert({Kind::command, join({command, job.words.end()}, " ")});

  const std::set<fs::path> on_path = folders_on_path();
  for (const auto& [path, file] : files_) {
    const std::string name = fs::path(path).filename();
    if (on_path.contains(fs::path(path).parent_path())) inputs.insert({Kind::program, name});
    if (is_library(path) && file.has(Use::read))
      inputs.insert({{Kind::library, name}, {Kind::installed, name}});
    if (file.is_output || path != file.target || !is_stamp_of_file(file.stamp)) continue;
    const bool is_code = is_library(path) ? !is_system_file(path) : file.has(Use::image);
    // A system's tool names only its own settings. Python only probes a source that it has
    // compiled.
    const bool is_tool = file.has(Use::image) && is_system_file(path);
    const bool may_name = (file.was_read() && !is_tool) || path.ends_with(".py");
    if (is_code && file.has(Use::unhooked)) {
      inputs.insert({Kind::letters, path});
    } else if (may_name && !is_library(path)) {
      inputs.insert({Kind::words, path});
    }
  }
  return inputs;
}

}  // namespace heddle::sweep
