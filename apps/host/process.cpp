#include "apps/host/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "support/file.hpp"
#include "support/text.hpp"

namespace heddle::host {
namespace {

[[noreturn]] void throw_cannot_start(const std::string& program, int error) {
  throw InputError(fmt::format("cannot start '{}': {}", program, std::strerror(error)));
}

/// From a child that is about to run `program`, to its parent.
class Pipe {
 public:
  explicit Pipe(const std::string& program) {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw_cannot_start(program, errno);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : ends_) {
      if (end >= 0) close(end);
    }
  }

  int child_end() const { return ends_[1]; }

  /// What the child writes until it closes its end. It stops once that is more than `max_bytes`.
  std::string drain(size_t max_bytes) {
    close(std::exchange(ends_[1], -1));
    std::string bytes;
    std::array<char, 1 << 16> chunk{};
    while (bytes.size() <= max_bytes) {
      const ssize_t count = TEMP_FAILURE_RETRY(read(ends_[0], chunk.data(), chunk.size()));
      if (count <= 0) break;
      bytes.append(chunk.data(), count);
    }
    return bytes;
  }

 private:
  std::array<int, 2> ends_{};
};

sigset_t child_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  return signals;
}

void mask_child_signal(int how) {
  const sigset_t signals = child_signal();
  sigprocmask(how, &signals, nullptr);
}

void set_up(const Child& child, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(kCannotRun);
  if (child.output >= 0) dup2(child.output, STDOUT_FILENO);
  if (child.errors >= 0) dup2(child.errors, STDERR_FILENO);
  if (child.is_detached) {
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  }
  for (const auto& [name, value] : child.variables) setenv(name.c_str(), value.c_str(), 1);
  if (child.prepare) child.prepare();
  mask_child_signal(SIG_UNBLOCK);
}

/// `report` is closed when the program starts, or else it carries errno in one byte.
[[noreturn]] void become(const Child& child, int report) {
  std::vector<char*> arguments(child.arguments.size() + 1);
  for (size_t i = 0; i < child.arguments.size(); ++i)
    arguments[i] = const_cast<char*>(child.arguments[i].c_str());
  if (child.exec) {
    close(report);
    child.exec(arguments.data());
  }
  execvp(child.path.c_str(), arguments.data());
  const auto error = static_cast<uint8_t>(errno);
  if (write(report, &error, 1) != 1) fail_to_start();
  _exit(kCannotRun);
}

/// Leaves the process unreaped, so that no other can have its id yet.
bool has_ended(pid_t id, int options) {
  siginfo_t info{};
  TEMP_FAILURE_RETRY(waitid(P_PID, id, &info, WEXITED | WNOWAIT | options));
  return info.si_pid != 0;
}

}  // namespace

std::string find_program(const std::string& command) {
  if (command.find('/') != std::string::npos) return file_exists(command) ? command : "";
  const char* folders = std::getenv("PATH");
  for (const std::string& folder : split(folders != nullptr ? folders : "/usr/bin:/bin", ':')) {
    std::string path = (folder.empty() ? "." : folder) + "/" + command;
    if (access(path.c_str(), X_OK) == 0 && !is_directory(path)) return path;
  }
  return "";
}

Process::Process(const Child& child) : is_detached_(child.is_detached) {
  // Blocked, the signal stays pending until wait_for_children takes it, so none is missed.
  std::signal(SIGCHLD, SIG_DFL);
  mask_child_signal(SIG_BLOCK);

  Pipe report(child.path);
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw_cannot_start(child.path, errno);
  if (id_ == 0) {
    set_up(child, parent);
    become(child, report.child_end());
  }
  if (const std::string error = report.drain(1); !error.empty()) {
    reap();
    throw_cannot_start(child.path, static_cast<uint8_t>(error[0]));
  }
}

Process::~Process() { reap(); }

std::optional<ExitStatus> Process::poll() {
  if (!status_ && has_ended(id_, WNOHANG)) reap();
  return status_;
}

ExitStatus Process::wait() {
  if (!status_) has_ended(id_, 0);
  return reap();
}

ExitStatus Process::reap() {
  if (status_) return *status_;
  kill(is_detached_ ? -id_ : id_, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
  return status_.emplace(WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                                             : ExitStatus{.code = WEXITSTATUS(status)});
}

void fail_to_start() {
  std::perror("heddle: error: cannot start");
  _exit(kCannotRun);
}

void wait_for_children(double seconds) {
  const sigset_t signals = child_signal();
  const auto nanoseconds = static_cast<long>(seconds * 1e9);
  const timespec limit{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  sigtimedwait(&signals, nullptr, &limit);
}

CommandResult run_command(const std::vector<std::string>& words, size_t max_bytes) {
  const std::string path = find_program(words[0]);
  if (path.empty()) throw InputError(fmt::format("cannot find '{}' on the PATH", words[0]));
  Pipe pipe(path);
  Process process({.path = path,
                   .arguments = words,
                   .output = pipe.child_end(),
                   .errors = pipe.child_end(),
                   .is_detached = true});
  std::string output = pipe.drain(max_bytes);
  if (output.size() > max_bytes) {
    throw InputError(fmt::format("the reply of '{}' is longer than the limit of {}", words[0],
                                 format_bytes(max_bytes)));
  }
  const ExitStatus status = process.wait();
  return {status.code == 0 && status.signal == 0, std::move(output)};
}

}  // namespace heddle::host
