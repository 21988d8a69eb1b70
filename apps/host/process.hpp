// Child processes, which cannot outlive their parent. No shell ever sees their arguments.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace heddle::host {

struct ExitStatus {
  int code = 0;
  int signal = 0;  ///< That killed the process, or 0.
};

inline constexpr int kCannotRun = 126;  ///< An exit status, as in a shell.

/// The file that a shell would run for `command`, or "".
std::string find_program(const std::string& command);

struct Child {
  std::string path;
  std::vector<std::string> arguments;                 ///< From argv[0].
  std::map<std::string, std::string> variables = {};  ///< Added to the environment.
  /// File descriptors to take the places of standard output and standard error.
  int output = -1;
  int errors = -1;
  /// It gets no input, and a process group of its own, which is killed when it ends.
  bool is_detached = false;
  /// Runs in the new process, before its program starts.
  std::function<void()> prepare = {};
  /// Starts the program in place of execv, and does not return.
  std::function<void(char* const* arguments)> exec = {};
};

class Process {
 public:
  /// Throws an InputError if the program cannot start.
  explicit Process(const Child& child);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills the process, if it still runs.
  ~Process();

  int id() const { return id_; }
  /// The status, if the process has ended.
  std::optional<ExitStatus> poll();
  ExitStatus wait();

 private:
  /// Kills what is left of the process and its group, and takes its status.
  ExitStatus reap();

  int id_ = 0;
  bool is_detached_;
  std::optional<ExitStatus> status_;
};

/// For `prepare` and `exec`: prints errno, and exits with kCannotRun.
[[noreturn]] void fail_to_start();

/// Sleeps until a child ends, a signal comes or the time is up.
void wait_for_children(double seconds);

struct CommandResult {
  bool succeeded = false;
  std::string output;  ///< With what it wrote to standard error.
};

/// Runs a program from PATH to its end. Throws an InputError if there is none of that name, or if
/// it prints more than `max_bytes`.
CommandResult run_command(const std::vector<std::string>& words, size_t max_bytes);

}  // namespace heddle::host
