// A file that is written as a run goes, and replaces the old one when it is closed. A failure does
// not stop the run: close() reports it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "support/output_file.hpp"

namespace heddle {

class TraceFile {
 public:
  explicit TraceFile(std::string path) : path_(std::move(path)) {}

  void write(std::string_view bytes);
  /// Throws an InputError if anything could not be written.
  void close();

 private:
  void drain();

  const std::string path_;
  std::string buffer_;
  std::optional<OutputFile> file_;  ///< Opened late: opening a pipe waits for its reader.
  std::optional<InputError> error_;
};

}  // namespace heddle
