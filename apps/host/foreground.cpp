#include "apps/host/foreground.hpp"

#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>

namespace heddle::host {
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
  ~HeldSignals() { release(); }

  void release() const { sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

bool is_ignored(int signal_number) {
  struct sigaction action{};
  sigaction(signal_number, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

/// In the new process: lets the signals end it, and first one that has come already.
void stop_relaying(const HeldSignals& held) {
  for (const int number : kRelayedSignals) {
    if (!is_ignored(number)) std::signal(number, SIG_DFL);
  }
  if (first_signal != 0) raise(first_signal);
  held.release();
}

/// What the child leaves behind is adopted by this process, and must not pile up as zombies.
void reap_orphans_until_end_of(pid_t child) {
  siginfo_t ended{};
  while (waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT) == 0 && ended.si_pid != child)
    waitpid(ended.si_pid, nullptr, 0);
}

}  // namespace

void relay_signals() {
  struct sigaction action{};
  action.sa_sigaction = pass_on;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int number : kRelayedSignals) {
    if (!is_ignored(number)) sigaction(number, &action, nullptr);
  }
}

int relayed_signal() { return first_signal; }

int run_in_foreground(Child child) {
  relay_signals();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const HeldSignals held;
  child.prepare = [&held] {
    // Kernels can see host addresses, through cudaHostRegister, and runs should repeat.
    personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    stop_relaying(held);
  };
  Process process(child);
  running_child = process.id();
  held.release();
  reap_orphans_until_end_of(process.id());
  running_child = 0;
  const ExitStatus status = process.wait();
  return status.signal != 0 ? 128 + status.signal : status.code;
}

bool has_descendants() {
  pid_t ended = 1;
  while (ended > 0) ended = waitpid(-1, nullptr, WNOHANG);
  return ended == 0;
}

}  // namespace heddle::host
