// Child processes that cannot outlive their parent. No shell ever sees their arguments.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace heddle::sweep {

struct ExitStatus {
  int code = 0;
  int signal = 0;  ///< That killed the process, or 0.
};

inline constexpr int kCannotRun = 126;  ///< An exit status, as in a shell.

class Process {
 public:
  /// Does the work of execv in the child.
  using Exec = std::function<void(char* const* words)>;

  /// Starts `words[0]`, which is a path, in `directory` and in a process group of its own. Its
  /// standard output and error both go to the open file `output`, and it has no input.
  Process(const std::vector<std::string>& words, const std::string& directory, int output,
          const Exec& exec = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills the group, if the process still runs.
  ~Process();

  /// The status once the process has ended. Whatever it left running in its group is then killed.
  std::optional<ExitStatus> poll();

 private:
  int id_;
  std::optional<ExitStatus> status_;
};

/// For a child that has not become its program: prints errno, and exits with kCannotRun.
[[noreturn]] void fail_to_start();

/// Sleeps until a child ends, a signal comes or the time is up.
void wait_for_children(double seconds);

struct CommandResult {
  bool succeeded = false;
  std::string output;
};

/// Runs a program from PATH to its end. Throws an InputError if there is none of that name.
CommandResult run_command(std::vector<std::string> words);

const std::string& own_program();
const std::string& host_name();
/// The cores that this process may use.
unsigned available_cores();

}  // namespace heddle::sweep
