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
  /// File descriptors to take the places of standard output and standard error.
  int output = -1;
  int errors = -1;
};

/// From now on SIGINT, SIGTERM and SIGHUP do not end this process, but go to its child.
void relay_signals();
/// The first of those that came, or 0.
int relayed_signal();

/// Waits for the child, and relays signals to it. Returns its exit status as a shell gives it: 128
/// and the number if a signal ended it, or came before it could start. Throws an InputError if it
/// cannot start.
int run_child(const Child& child);
/// Whether any process that a child left behind is still running.
bool has_descendants();

/// A file that needs no disk. Other processes can open it by its path while this one lives.
class MemoryFile {
 public:
  MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  std::string path() const;
  std::string text() const;

 private:
  int descriptor_;
};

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
