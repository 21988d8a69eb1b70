#include "apps/host/temporary.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "support/file.hpp"

namespace heddle::host {

MemoryFile::MemoryFile() : descriptor_(memfd_create("heddle", MFD_CLOEXEC)) {
  if (descriptor_ < 0)
    throw InputError(fmt::format("cannot make a file in memory: {}", std::strerror(errno)));
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), descriptor_);
}

std::string MemoryFile::text() const { return read_file(path(), kMaxPtxBytes); }

ScratchFolder::ScratchFolder() {
  std::error_code error;
  const std::string parent = std::filesystem::temp_directory_path(error);
  path_ = absolute_path(error ? "/tmp" : parent) + "/heddle-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) {
    throw InputError(fmt::format("cannot make the folder {}: {}", path_, std::strerror(errno)));
  }
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace heddle::host
