// A file that is written as a run goes. It is made once there is something to put in it, so that a
// run which never starts leaves the old one. A failure does not stop the run: close() reports it.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace heddle {

class TraceFile {
 public:
  explicit TraceFile(std::string path) : path_(std::move(path)) {}
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;
  ~TraceFile();

  void write(std::string_view bytes);
  /// Throws an InputError if anything could not be written.
  void close();

 private:
  void drain();

  const std::string path_;
  std::string buffer_;
  int descriptor_ = -1;
  int error_ = 0;
};

}  // namespace heddle
