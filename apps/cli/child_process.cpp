#include "apps/cli/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "support/file.hpp"
#include "support/text.hpp"

namespace heddle::cli {
namespace {

constexpr std::array kRelayedSignals = {SIGINT, SIGTERM, SIGHUP};

std::atomic<pid_t> running_child = 0;
std::atomic<int> first_signal = 0;

/// The terminal sends Ctrl-C to the child itself.
void pass_on(int signal_number, siginfo_t* origin, void* /*context*/) {
  if (first_signal == 0) first_signal = signal_number;
  const bool is_ctrl_c = signal_number == SIGINT && origin->si_code == SI_KERNEL;
  if (!is_ctrl_c && running_child > 0) kill(running_child, signal_number);
}

/// Signals wait while it lives, so that none falls between the fork and either side's handlers.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int number : kRelayedSignals) sigaddset(&held, number);
    sigprocmask(SIG_BLOCK, &held, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

bool is_ignored(int signal_number) {
  struct sigaction action{};
  sigaction(signal_number, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

/// As fork, and makes the child the one that signals go to.
pid_t fork_child() {
  const HeldSignals held;
  const pid_t pid = fork();
  if (pid == 0) {
    for (const int number : kRelayedSignals) {
      if (!is_ignored(number)) std::signal(number, SIG_DFL);
    }
    if (first_signal != 0) raise(first_signal);
  }
  running_child = pid;
  return pid;
}

/// Returns only on failure.
void become(const Child& child) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Kernels can see host addresses, through cudaHostRegister, and runs should repeat.
  personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
  if (child.output >= 0) dup2(child.output, STDOUT_FILENO);
  if (child.errors >= 0) dup2(child.errors, STDERR_FILENO);
  for (const auto& [name, value] : child.variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments(child.arguments.size() + 1);
  for (size_t i = 0; i < child.arguments.size(); ++i) {
    arguments[i] = const_cast<char*>(child.arguments[i].c_str());
  }
  execvp(child.path.c_str(), arguments.data());
}

int wait_for(pid_t pid) {
  int status = 0;
  // Orphans end here too.
  for (pid_t ended = 0; ended != pid && ended >= 0;) ended = waitpid(-1, &status, 0);
  running_child = 0;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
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

void relay_signals() {
  struct sigaction action{};
  action.sa_sigaction = pass_on;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int number : kRelayedSignals) {
    if (!is_ignored(number)) sigaction(number, &action, nullptr);
  }
}

int relayed_signal() { return first_signal; }

int run_child(const Child& child) {
  const auto fail = [&](int error) {
    throw InputError(fmt::format("cannot start '{}': {}", child.path, std::strerror(error)));
  };
  relay_signals();
  std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::array<int, 2> report{};  // Closed by a successful exec, or else it carries errno.
  if (pipe2(report.data(), O_CLOEXEC) != 0) fail(errno);
  const pid_t pid = fork_child();
  if (pid < 0) fail(errno);
  if (pid == 0) {
    become(child);
    const int error = errno;
    _exit(write(report[1], &error, sizeof error) > 0 ? 126 : 127);
  }
  close(report[1]);
  const int status = wait_for(pid);
  int error = 0;
  const bool failed = read(report[0], &error, sizeof error) > 0;
  close(report[0]);
  if (failed) fail(error);
  return status;
}

bool has_descendants() {
  pid_t ended = 1;
  while (ended > 0) ended = waitpid(-1, nullptr, WNOHANG);
  return ended == 0;
}

MemoryFile::MemoryFile() : descriptor_(memfd_create("heddle", MFD_CLOEXEC)) {
  if (descriptor_ < 0)
    throw InputError(fmt::format("cannot make a file in memory: {}", std::strerror(errno)));
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), descriptor_);
}

std::string MemoryFile::text() const { return read_file(path(), kMaxPtxBytes); }

ScratchFolder::ScratchFolder() {
  std::error_code error;
  const std::string parent = std::filesystem::temp_directory_path(error);
  path_ = absolute_path(error ? "/tmp" : parent) + "/heddle-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) {
    throw InputError(fmt::format("cannot make the folder {}: {}", path_, std::strerror(errno)));
  }
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace heddle::cli
