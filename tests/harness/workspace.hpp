// An empty folder for one test, and a shell that works in it.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>

namespace heddle::test {

struct ShellResult {
  int status = 0;  ///< 128 and the number after a signal.
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const ShellResult& result);

class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  std::string path(const std::string& file = "") const { return folder_ + "/" + file; }
  /// Makes the file's folders too, and returns its path.
  std::string write(const std::string& file, const std::string& bytes) const;
  /// "" if there is no such file.
  std::string read(const std::string& file) const;
  bool has(const std::string& file) const;

  /// Runs bash in the folder, with the built heddle on the PATH. Commands can use
  /// `await CONDITION`, which waits up to a minute for a command to succeed.
  ShellResult shell(const std::string& command) const;

 private:
  std::string folder_;
};

/// The message of the InputError that `action` throws, or "no error".
std::string input_error(const std::function<void()>& action);

}  // namespace heddle::test
