#include "apps/sweep/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <utility>

#include "apps/cli/child_process.hpp"
#include "support/error.hpp"

namespace heddle::sweep {
namespace {

sigset_t child_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  return signals;
}

[[noreturn]] void throw_cannot_start(const std::string& program) {
  throw InputError(fmt::format("cannot start '{}': {}", program, std::strerror(errno)));
}

[[noreturn]] void become(char* const* words, const char* directory, int output, pid_t parent,
                         const Process::Exec& exec) {
  const sigset_t signals = child_signal();
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(kCannotRun);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  if (const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC); nothing >= 0)
    dup2(nothing, STDIN_FILENO);
  if (chdir(directory) != 0) fail_to_start();
  // Where the sweep was started from must not show in a run.
  if (*directory == '/') setenv("PWD", directory, 1);
  unsetenv("OLDPWD");
  if (exec) exec(words);
  execv(words[0], words);
  fail_to_start();
}

}  // namespace

Process::Process(const std::vector<std::string>& words, const std::string& directory, int output,
                 const Exec& exec) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  // Blocked, the signal stays pending until wait_for_children takes it, so none is missed.
  const sigset_t signals = child_signal();
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, nullptr);

  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw_cannot_start(words[0]);
  if (id_ == 0) become(pointers.data(), directory.c_str(), output, parent, exec);
  setpgid(id_, id_);
}

Process::~Process() {
  if (status_) return;
  kill(-id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::optional<ExitStatus> Process::poll() {
  siginfo_t info{};
  if (status_ || waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0)
    return status_;
  kill(-id_, SIGKILL);  // Until the process is reaped, no other can have its id.
  waitpid(id_, nullptr, 0);
  status_ =
      info.si_code == CLD_EXITED ? ExitStatus{info.si_status, 0} : ExitStatus{0, info.si_status};
  return status_;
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

CommandResult run_command(std::vector<std::string> words) {
  const std::string name = std::exchange(words[0], cli::find_program(words[0]));
  if (words[0].empty()) throw InputError(fmt::format("cannot find '{}' on the PATH", name));
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_cannot_start(name);
  Process process(words, ".", ends[1]);
  close(ends[1]);

  CommandResult result;
  std::array<char, 4096> chunk{};
  for (ssize_t count = 0; (count = read(ends[0], chunk.data(), chunk.size())) > 0;) {
    result.output.append(chunk.data(), count);
  }
  close(ends[0]);
  while (!process.poll()) wait_for_children(1);
  result.succeeded = process.poll()->code == 0 && process.poll()->signal == 0;
  return result;
}

const std::string& own_program() {
  static const std::string path = std::filesystem::read_symlink("/proc/self/exe");
  return path;
}

const std::string& host_name() {
  static const std::string name = [] {
    std::array<char, 256> text{};
    gethostname(text.data(), text.size() - 1);
    return std::string(text.data());
  }();
  return name;
}

unsigned available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return sysconf(_SC_NPROCESSORS_ONLN);
}

}  // namespace heddle::sweep
