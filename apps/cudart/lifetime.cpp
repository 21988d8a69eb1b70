#include "apps/cudart/lifetime.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <mutex>

#include "apps/cudart/runtime.hpp"

namespace heddle::cudart {
namespace {

// None of these needs a constructor to have run.
constinit std::recursive_mutex runtime_lock;
constinit std::atomic<bool> interrupted = false;
constinit std::atomic<int> interrupting_signal = 0;
constinit std::atomic<int> calls_in_progress = 0;
constinit std::atomic<pid_t> last_caller = 0;

void finish(bool by_interrupt) {
  if (last_caller != getpid()) return;  // A forked child may have been born with the lock held.
  interrupted = true;                   // Another thread may be deep in a launch.
  const std::lock_guard lock(runtime_lock);
  interrupted = false;
  Runtime::instance().finish(by_interrupt);
}

/// Writing the record from a handler is not safe, but the process is lost anyway. The alarm ends it
/// should it hang on a lock that the interrupted code holds.
void die_of(int signal_number) {
  constexpr unsigned kPatienceSeconds = 30;
  std::signal(signal_number, SIG_DFL);
  alarm(kPatienceSeconds);
  finish(signal_number == interrupting_signal);
  raise(signal_number);
}

void on_interrupt(int signal_number) {
  if (interrupting_signal.exchange(signal_number) != 0) return;
  interrupted = true;
  if (calls_in_progress == 0) die_of(signal_number);
}

void take_signal(int signal_number, void (*handler)(int)) {
  struct sigaction action{};
  if (sigaction(signal_number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal_number, &action, nullptr);
}

}  // namespace

void watch_for_the_end() {
  std::atexit([] { finish(false); });
  std::at_quick_exit([] { finish(false); });
  for (const int number : {SIGINT, SIGTERM}) take_signal(number, on_interrupt);
  for (const int number : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL}) take_signal(number, die_of);
}

const std::atomic<bool>& interrupt_flag() { return interrupted; }

CallGuard::CallGuard() {
  runtime_lock.lock();
  ++calls_in_progress;
  Runtime::instance();
  last_caller = getpid();
}

CallGuard::~CallGuard() {
  if (interrupting_signal != 0) die_of(interrupting_signal);
  --calls_in_progress;
  runtime_lock.unlock();
}

}  // namespace heddle::cudart

// These two skip the exit handlers, so they are taken over from the C library.

CUDA_API void _exit(int status) {
  heddle::cudart::finish(false);
  for (;;) syscall(SYS_exit_group, status);
}

CUDA_API void _Exit(int status) noexcept { _exit(status); }
