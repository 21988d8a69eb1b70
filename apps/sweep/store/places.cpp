#include "apps/sweep/store/places.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

namespace heddle::sweep {
namespace {

bool is_at_any(std::string_view path, std::initializer_list<std::string_view> places) {
  return std::ranges::any_of(
      places, [&](std::string_view place) { return path == place || is_beneath(path, place); });
}

}  // namespace

bool is_beneath(std::string_view path, std::string_view folder) {
  if (folder.ends_with('/')) folder.remove_suffix(1);
  return path.starts_with(folder) && path.substr(folder.size()).starts_with('/');
}

bool is_host_state(std::string_view path) {
  if (!path.starts_with('/')) return true;  // A pipe or a socket.
  if (is_beneath(path, "/dev/shm")) return false;
  // Python checks its compiled modules against their sources, which therefore count.
  if (path.find("/__pycache__") != std::string_view::npos) return true;
  return is_at_any(
      path, {"/proc", "/sys", "/dev", "/run/systemd", "/var/lib/sss", "/etc/passwd", "/etc/group",
             "/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/ld.so.cache"});
}

bool is_system_file(std::string_view path) {
  return is_at_any(path, {"/usr", "/lib", "/lib64", "/bin", "/sbin", "/etc"});
}

std::string listing_of(const std::string& folder) {
  std::set<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.insert(entry->path().filename());
  }
  std::string listing;
  for (const std::string& name : names) listing += name + '/';
  return listing;
}

}  // namespace heddle::sweep
