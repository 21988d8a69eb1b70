#include "support/mapped_file.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <heddle/error.hpp>
#include <memory>

namespace heddle {

MappedFile::MappedFile(const std::string& path) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(fmt::format("cannot read '{}': {}", path, cause));
  };
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  if (error) throw refuse(error.message());
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw refuse(std::strerror(errno));
  if (size == 0) return;
  const void* pages = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (pages == MAP_FAILED) throw refuse(std::strerror(errno));
  bytes_ = {static_cast<const char*>(pages), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

}  // namespace heddle
