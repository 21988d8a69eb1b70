#include "support/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <random>

namespace heddle {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& path, int error, const SourceLocation& named_at = {}) {
  throw InputError(named_at, fmt::format("cannot write '{}': {}", path, std::strerror(error)));
}

/// The stream that `path` stands for, or null. Renaming over the file that a shell has opened for
/// /dev/stdout would lose whatever else is written there.
FILE* standard_stream(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") return stdout;
  return path == "/dev/stderr" ? stderr : nullptr;
}

bool is_replaceable(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) != 0 ? errno == ENOENT : S_ISREG(status.st_mode);
}

fs::path follow_links(fs::path path) {
  std::error_code not_a_link;
  for (int hops = 0; hops < 40; ++hops) {
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

/// The name is random because other hosts may be writing to the same folder.
std::string temporary_beside(const fs::path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format(".heddle-{:08x}{:08x}.tmp", random(), random());
}

/// Returns 0, or the cause of the failure.
int write_to(const std::string& path, int flags, std::string_view bytes) {
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
  if (file < 0) return errno;
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written >= 0) bytes.remove_prefix(written);
    if (written < 0 && errno != EINTR) error = errno;
  }
  if (close(file) != 0 && error == 0) error = errno;
  return error;
}

}  // namespace

void check_writable(const std::string& path, const SourceLocation& named_at) {
  if (standard_stream(path) != nullptr) return;
  std::error_code ignored;
  if (path.empty()) refuse(path, ENOENT, named_at);
  if (path.ends_with('/') || fs::is_directory(path, ignored)) refuse(path, EISDIR, named_at);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) refuse(path, errno, named_at);
  if (!is_replaceable(path)) return;
  const std::string probe = temporary_beside(follow_links(path));
  const int error = write_to(probe, O_CREAT | O_EXCL, {});
  if (error != 0) refuse(path, error, named_at);
  unlink(probe.c_str());
}

void write_file(const std::string& path, std::string_view bytes) {
  if (FILE* stream = standard_stream(path)) {
    const bool whole = std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
    if (std::fflush(stream) != 0 || !whole) refuse(path == "-" ? "standard output" : path, errno);
    return;
  }
  if (!is_replaceable(path)) {
    if (const int error = write_to(path, 0, bytes)) refuse(path, error);
    return;
  }
  const fs::path target = follow_links(path);
  const std::string temporary = temporary_beside(target);
  int error = write_to(temporary, O_CREAT | O_EXCL, bytes);
  if (struct stat old{}; stat(target.c_str(), &old) == 0) chmod(temporary.c_str(), old.st_mode);
  if (error == 0 && std::rename(temporary.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) {
    unlink(temporary.c_str());
    refuse(path, error);
  }
}

}  // namespace heddle
