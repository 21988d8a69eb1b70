// Other programs: the user's, and the compiler.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace heddle::cli {

/// The file that a shell would run for `command`, or "".
std::string find_program(const std::string& command);

struct Child {
  std::string path;
  std::vector<std::string> arguments;                 ///< From argv[0].
  std::map<std::string, std::string> variables = {};  ///< Added to the environment.
  int output = -1;  ///< A file descriptor to take the place of standard output.
};

/// Waits for the child, passing SIGINT and SIGTERM on to it. Returns its exit status as a shell
/// gives it: 128 and the number if a signal ended it. Throws an InputError if it cannot start.
int run_child(const Child& child);

/// A new folder for temporary files, removed with all in it at the end of the scope.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace heddle::cli
