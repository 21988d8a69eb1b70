#include "support/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <random>
#include <utility>

#include "support/file.hpp"
#include "support/terminal.hpp"

namespace heddle {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const std::string& path, int error, const SourceLocation& named_at) {
  throw InputError(named_at,
                   fmt::format("cannot write '{}': {}", path == "-" ? "standard output" : path,
                               std::strerror(error)));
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

}  // namespace

std::string normal_path(const std::string& path) {
  std::error_code unreachable;
  const fs::path normal = fs::weakly_canonical(follow_links(fs::absolute(path)), unreachable);
  return unreachable ? path : normal.string();
}

void make_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error)
    throw InputError(fmt::format("cannot make the folder '{}': {}", path, error.message()));
}

// The name is random because other hosts may be writing to the same folder.
std::string temporary_beside(const std::string& path) {
  std::random_device random;
  return fs::path(path).parent_path() / fmt::format(".heddle-{:08x}{:08x}.tmp", random(), random());
}

OutputFile::OutputFile(std::string path, SourceLocation named_at)
    : path_(std::move(path)), named_at_(std::move(named_at)) {
  if (standard_stream(path_) != nullptr) return;
  if (is_replaceable(path_)) {
    target_ = follow_links(path_);
    open_temporary();
  } else {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  }
  if (descriptor_ < 0) refuse(errno);
}

/// A file without a name vanishes even if the process is killed. NFS has no such files, and naming
/// one takes /proc.
void OutputFile::open_temporary() {
  const fs::path folder = fs::path(target_).parent_path() / ".";
  if (access("/proc/self/fd", X_OK) == 0)
    descriptor_ = open(folder.c_str(), O_WRONLY | O_CLOEXEC | O_TMPFILE, 0666);
  if (descriptor_ >= 0) return;
  temporary_ = temporary_beside(target_);
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::refuse(int error) const { cannot_write(path_, error, named_at_); }

void OutputFile::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (FILE* stream = standard_stream(path_)) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), stream) != bytes.size()) refuse(errno);
    return;
  }
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) bytes.remove_prefix(written);
    if (written < 0 && errno != EINTR) refuse(errno);
  }
}

void OutputFile::commit() {
  if (FILE* stream = standard_stream(path_)) {
    if (std::fflush(stream) != 0) refuse(errno);
    return;
  }
  if (struct stat old{}; stat(target_.c_str(), &old) == 0) fchmod(descriptor_, old.st_mode);
  if (!target_.empty() && temporary_.empty()) {
    temporary_ = temporary_beside(target_);
    const std::string nameless = fmt::format("/proc/self/fd/{}", descriptor_);
    if (linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
      refuse(errno);
  }
  if (close(std::exchange(descriptor_, -1)) != 0) refuse(errno);
  if (!target_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) refuse(errno);
  temporary_.clear();
}

void check_writable(const std::string& path, const SourceLocation& named_at) {
  if (standard_stream(path) != nullptr) return;
  std::error_code ignored;
  if (path.empty()) cannot_write(path, ENOENT, named_at);
  if (path.ends_with('/') || fs::is_directory(path, ignored)) cannot_write(path, EISDIR, named_at);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) cannot_write(path, errno, named_at);
  // One byte finds a disk or a quota that is full already.
  if (is_replaceable(path)) OutputFile(path, named_at).write("?");
}

void check_not_an_input(std::string_view writer, const std::string& path,
                        const std::vector<std::string>& inputs, const SourceLocation& named_at) {
  for (const std::string& input : inputs) {
    if (same_file(path, input))
      throw InputError(named_at, fmt::format("{} would overwrite the input '{}'", writer, input));
  }
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

bool try_to_write(const std::function<void()>& write) {
  try {
    write();
    return true;
  } catch (const InputError& error) {
    print_message("error", error.what());
    return false;
  }
}

}  // namespace heddle
