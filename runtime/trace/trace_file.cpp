#include "runtime/trace/trace_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "support/error.hpp"

namespace heddle {
namespace {

constexpr size_t kBufferBytes = 1 << 16;

}  // namespace

TraceFile::~TraceFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void TraceFile::write(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() >= kBufferBytes) drain();
}

void TraceFile::drain() {
  if (descriptor_ < 0 && error_ == 0) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor_ < 0) error_ = errno;
  }
  for (std::string_view rest = buffer_; !rest.empty() && error_ == 0;) {
    const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
    if (written >= 0) rest.remove_prefix(written);
    if (written < 0 && errno != EINTR) error_ = errno;
  }
  buffer_.clear();
}

void TraceFile::close() {
  drain();
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0 && error_ == 0)
    error_ = errno;
  if (error_ != 0)
    throw InputError(fmt::format("cannot write '{}': {}", path_, std::strerror(error_)));
}

}  // namespace heddle
