// A large file of which only a few parts are read, such as a compiled program.
#pragma once

#include <string>
#include <string_view>

namespace heddle {

class MappedFile {
 public:
  /// Throws an InputError if it is not a regular file that can be read.
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

}  // namespace heddle
