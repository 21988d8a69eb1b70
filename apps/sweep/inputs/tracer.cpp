#include "apps/sweep/inputs/tracer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <map>
#include <set>
#include <tuple>

#include "apps/cudart/shared/cuda_program.hpp"
#include "apps/host/process.hpp"
#include "apps/sweep/inputs/system_calls.hpp"
#include "apps/sweep/store/fingerprint.hpp"
#include "apps/sweep/store/places.hpp"

namespace heddle::sweep {
namespace {

void extend_variable(const char* name, const std::string& item) {
  const char* rest = std::getenv(name);
  setenv(name, (rest == nullptr || *rest == 0 ? item : rest + (":" + item)).c_str(), 1);
}

void prepare_environment() {
  // The loader would split such a path. Processes without the hook fall under a wider rule.
  if (const std::string hook = cudart::cudart_folder() + "/libgetenv_hook.so";
      hook.find_first_of(" :") == std::string::npos) {
    extend_variable("LD_PRELOAD", hook);
  }
  // For programs built with AddressSanitizer, which wants to be loaded first and to trace itself.
  extend_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
  extend_variable("LSAN_OPTIONS", "detect_leaks=0");
}

class Tracer {
 public:
  explicit Tracer(const std::string& log_path)
      : log_(open(log_path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666)) {
    if (log_ < 0) host::fail_to_start();
  }

  [[noreturn]] void run(char* const* words) {
    const pid_t program = start(words);
    for (;;) {
      int status = 0;
      const pid_t thread = waitpid(-1, &status, __WALL);
      if (thread < 0 && errno != EINTR) host::fail_to_start();
      if (thread < 0) continue;
      if (WIFSTOPPED(status)) {
        resume(thread, status);
      } else if (thread == program) {
        end_as(status);
      } else {
        close_image(thread);
      }
    }
  }

 private:
  pid_t start(char* const* words) {
    constexpr long kOptions = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
                              PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
    std::array<int, 2> gate{};  // Holds the child until it is traced.
    if (pipe2(gate.data(), O_CLOEXEC) != 0) host::fail_to_start();
    const pid_t child = fork();
    if (child < 0) host::fail_to_start();
    if (child == 0) {
      close(gate[1]);
      if (char go = 0; read(gate[0], &go, 1) != 1) _exit(host::kCannotRun);
      prepare_environment();
      if (!stop_at_file_calls()) refused("seccomp");
      execv(words[0], words);
      host::fail_to_start();
    }
    if (ptrace(PTRACE_SEIZE, child, nullptr, kOptions) != 0) refused("ptrace");
    if (write(gate[1], "", 1) != 1) host::fail_to_start();
    return child;
  }

  void resume(pid_t thread, int status) {
    const int event = status >> 16;
    const long signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_SECCOMP || event == PTRACE_EVENT_EXEC) inspect(thread, event);
    const bool is_suspended = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    ptrace(is_suspended ? PTRACE_LISTEN : PTRACE_CONT, thread, nullptr, event == 0 ? signal : 0);
  }

  void inspect(pid_t thread, int event) {
    __ptrace_syscall_info info{};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info) < 0) {
      if (errno != ESRCH) give_up("this host's Linux is older than 5.3");
      return;
    }
    if (architecture_ == 0) architecture_ = info.arch;  // The first call is Heddle's own.
    if (info.arch != architecture_) give_up("it starts a 32-bit program");
    if (event == PTRACE_EVENT_EXEC) return open_image(thread);
    for (const Access& access : decode({thread, info.seccomp.nr, info.seccomp.args})) {
      if (access.use == Use::variable && access.name.empty()) {
        unhooked_.erase(thread);
        continue;
      }
      if (access.use == Use::read && unhooked_.contains(thread))
        unhooked_[thread].insert(access.target);
      note(access);
    }
  }

  void open_image(pid_t process) {
    close_image(process);
    const std::string image = link_of_thread(process, "exe");
    note({Use::image, image, image});
    unhooked_[process] = {image};
  }

  void close_image(pid_t process) {
    for (const std::string& file : unhooked_[process]) note({Use::unhooked, file, file});
    unhooked_.erase(process);
  }

  void note(Access access) {
    if (access.use == Use::give_up) give_up(access.name);
    if (access.use != Use::variable && is_host_state(access.name)) return;
    if (!noted_.emplace(access.use, access.name, access.target).second) return;
    if (access.use == Use::list || access.use == Use::import) {
      access.state = listing_of(access.target);
    } else if (access.use != Use::variable) {
      access.state = file_stamp(access.target);
    }
    if (!append_access(log_, access)) host::fail_to_start();
  }

  [[noreturn]] void refused(const char* facility) const {
    give_up(fmt::format("this host refuses {}: {}", facility, std::strerror(errno)));
  }

  [[noreturn]] void give_up(const std::string& reason) const {
    if (!append_access(log_, {Use::give_up, reason})) host::fail_to_start();
    _exit(host::kCannotRun);
  }

  [[noreturn]] void end_as(int status) {
    while (!unhooked_.empty()) close_image(unhooked_.begin()->first);
    if (WIFSIGNALED(status)) {
      prctl(PR_SET_DUMPABLE, 0);  // The core that matters is the program's.
      std::signal(WTERMSIG(status), SIG_DFL);
      raise(WTERMSIG(status));
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : host::kCannotRun);
  }

  int log_;
  uint32_t architecture_ = 0;
  std::set<std::tuple<Use, std::string, std::string>> noted_;
  /// What each process has loaded, until the getenv hook greets from it.
  std::map<pid_t, std::set<std::string>> unhooked_;
};

}  // namespace

void exec_traced(char* const* words, const std::string& log_path) { Tracer(log_path).run(words); }

}  // namespace heddle::sweep
