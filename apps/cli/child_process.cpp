#include "apps/cli/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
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

std::atomic<pid_t> running_child = 0;

/// The terminal sends Ctrl-C to the child itself.
void pass_on(int signal_number, siginfo_t* origin, void* /*context*/) {
  if (origin->si_code != SI_KERNEL && running_child > 0) kill(running_child, signal_number);
}

/// Returns only on failure.
void become(const Child& child) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Kernels can see host addresses, through cudaHostRegister, and runs should repeat.
  personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
  if (child.output >= 0) dup2(child.output, STDOUT_FILENO);
  for (const auto& [name, value] : child.variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments(child.arguments.size() + 1);
  for (size_t i = 0; i < child.arguments.size(); ++i) {
    arguments[i] = const_cast<char*>(child.arguments[i].c_str());
  }
  execvp(child.path.c_str(), arguments.data());
}

int wait_for(pid_t pid) {
  running_child = pid;
  struct sigaction action{};
  action.sa_sigaction = pass_on;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  struct sigaction old_interrupt{};
  struct sigaction old_terminate{};
  sigaction(SIGINT, &action, &old_interrupt);
  sigaction(SIGTERM, &action, &old_terminate);
  int status = 0;
  waitpid(pid, &status, 0);
  running_child = 0;
  sigaction(SIGINT, &old_interrupt, nullptr);
  sigaction(SIGTERM, &old_terminate, nullptr);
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

int run_child(const Child& child) {
  const auto fail = [&](int error) {
    throw InputError(fmt::format("cannot start '{}': {}", child.path, std::strerror(error)));
  };
  std::signal(SIGCHLD, SIG_DFL);
  std::array<int, 2> report{};  // Closed by a successful exec, or else it carries errno.
  if (pipe2(report.data(), O_CLOEXEC) != 0) fail(errno);
  const pid_t pid = fork();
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
