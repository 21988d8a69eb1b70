#include "runtime/bundled.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "support/file.hpp"
#include "support/suggest.hpp"

namespace heddle {
namespace {

namespace fs = std::filesystem;

struct Names {
  const char* noun;
  const char* folder;
};

Names names_of(Bundle bundle) {
  if (bundle == Bundle::config) return {"config", "configs"};
  return bundle == Bundle::workload ? Names{"workload", "workloads"} : Names{"study", "studies"};
}

// The loader may know the library by a relative path, so it is resolved before the program can
// change directory.
const bool kResolvedAtLoad = !library_path().empty();

}  // namespace

std::string library_path() {
  static const std::string path = [] {
    Dl_info info{};
    std::error_code ignored;
    return dladdr(&kResolvedAtLoad, &info) == 0 ? fs::path()
                                                : fs::canonical(info.dli_fname, ignored);
  }();
  return path;
}

std::string data_directory() {
  // The library may lie a level or two down, as in lib/x86_64-linux-gnu.
  const fs::path prefix = fs::path(library_path()).parent_path().parent_path();
  for (const fs::path& root : {prefix, prefix.parent_path()}) {
    if (is_directory(std::string(root / "share/heddle"))) return root / "share/heddle";
  }
  return prefix / "share/heddle";
}

const char* version() { return HEDDLE_VERSION; }

std::vector<std::string> bundled_names(Bundle bundle) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry :
       fs::directory_iterator(fs::path(data_directory()) / names_of(bundle).folder, ignored)) {
    const std::string name = entry.path().stem();
    if (file_exists(bundled_path(bundle, name))) names.push_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string bundled_path(Bundle bundle, const std::string& name) {
  const fs::path folder = fs::path(data_directory()) / names_of(bundle).folder;
  return (bundle == Bundle::workload ? folder / name : folder) / (name + ".yaml");
}

std::optional<std::string> bundled_file(std::string_view name) {
  constexpr std::string_view kPrefix = "bundled:";
  if (!name.starts_with(kPrefix)) return std::nullopt;
  return data_directory() + "/workloads/" + std::string(name.substr(kPrefix.size()));
}

std::string find_input(Bundle bundle, const std::string& name, const std::string& referrer,
                       const SourceLocation& named_at) {
  const bool is_bare = name.find_first_of("./") == std::string::npos;
  if (std::string path = bundled_path(bundle, to_lower(name)); is_bare && file_exists(path)) {
    return path;
  }
  std::string path = path_beside(referrer, name);
  if (file_exists(path) && !(is_bare && is_directory(path))) return path;

  const char* noun = names_of(bundle).noun;
  const std::vector<std::string> names = bundled_names(bundle);
  std::string hint = did_you_mean(is_bare ? name : path_stem(name), names);
  if (!is_bare) throw InputError(named_at, fmt::format("there is no file '{}'{}", path, hint));
  if (hint.empty()) hint = "; 'heddle list' shows the bundled ones";
  if (names.empty()) hint = "; the bundled ones are missing from " + data_directory();
  throw InputError(named_at,
                   fmt::format("'{}' is neither a bundled {} nor a file{}", name, noun, hint));
}

}  // namespace heddle
