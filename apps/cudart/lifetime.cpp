#include "apps/cudart/lifetime.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "apps/cudart/runtime.hpp"
#include "support/terminal.hpp"

namespace heddle::cudart {
namespace {

/// How long an exit waits for another thread's launch before it cuts that short.
constexpr std::chrono::seconds kGrace{1};
constexpr unsigned kCrashPatienceSeconds = 30;

// None of these has a destructor, so threads that outlive main can still use them.
std::recursive_timed_mutex runtime_lock;
unsigned calls_in_progress = 0;  ///< Of the thread that holds the lock.
std::atomic<bool> closed = false;
std::atomic<bool> stop_launch = false;
std::atomic<pid_t> last_caller = 0;
std::atomic<pid_t> watched_process = 0;
std::atomic<int> exit_status = 0;
std::atomic<int> interrupting_signal = 0;
std::atomic<double> interrupted_at = 0;
const Stopwatch kClock;
sem_t signal_came;

void finish(Ending ending) {
  if (last_caller != getpid()) return;  // A forked child may have been born with the lock held.
  closed = true;
  if (!runtime_lock.try_lock_for(kGrace)) {
    stop_launch = true;
    runtime_lock.lock();
  }
  // The program's own signal handler has called exit in the middle of a call.
  if (ending.kind == Ending::Kind::exit && calls_in_progress > 0)
    ending.kind = Ending::Kind::interrupt;
  Runtime::instance().finish(ending);
  runtime_lock.unlock();
}

void die_of(int signal_number) {
  std::signal(signal_number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal_number);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal_number);
}

void end_if_interrupted() {
  if (interrupting_signal == 0 || watched_process != getpid()) return;
  finish({Ending::Kind::interrupt, interrupting_signal});
  die_of(interrupting_signal);
}

void at_exit() {
  end_if_interrupted();
  finish({Ending::Kind::exit, exit_status});
}

/// It may have stopped the program inside malloc, so it leaves the record to a thread.
void on_interrupt(int signal_number) {
  if (watched_process != getpid()) return die_of(signal_number);
  if (interrupting_signal == 0) {
    interrupted_at = kClock.seconds();
    interrupting_signal = signal_number;
    stop_launch = true;
    sem_post(&signal_came);
  } else if (is_a_second_thought(signal_number, kClock.seconds() - interrupted_at)) {
    die_of(signal_number);
  }
}

/// Writing the record from a handler is not safe, but the process is lost anyway. The alarm ends it
/// should it hang on a lock that the crashed code holds.
void on_crash(int signal_number) {
  std::signal(signal_number, SIG_DFL);
  alarm(kCrashPatienceSeconds);
  finish({Ending::Kind::crash, signal_number});
  die_of(signal_number);
}

void take_signal(int signal_number, void (*handler)(int)) {
  struct sigaction action{};
  if (sigaction(signal_number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal_number, &action, nullptr);
}

/// Ends an interrupted program that is busy with its own work, and makes no call.
void start_watcher() {
  sem_init(&signal_came, 0, 0);
  // The thread is born deaf, so that it takes no signal that is meant for the program.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread([] {
    while (sem_wait(&signal_came) != 0) {
    }
    end_if_interrupted();
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

void watch_for_exit() {
  std::atexit(at_exit);
  std::at_quick_exit(at_exit);
  // This kind of handler learns the status, but may run after the simulator has been unloaded.
  on_exit([](int status, void* /*unused*/) { exit_status = status; }, nullptr);
}

void watch_for_signals() {
  interrupting_signal = 0;
  start_watcher();
  watched_process = getpid();
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU})
    take_signal(number, on_interrupt);
  for (const int number : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL}) take_signal(number, on_crash);
}

void end_process(int status) {
  at_exit();
  std::_Exit(status);
}

const std::atomic<bool>& interrupt_flag() { return stop_launch; }

CallGuard::CallGuard() {
  end_if_interrupted();
  if (closed) return;
  runtime_lock.lock();
  if (closed) {
    runtime_lock.unlock();
    end_if_interrupted();
    return;
  }
  admitted_ = true;
  ++calls_in_progress;
  Runtime::instance();
  last_caller = getpid();
}

CallGuard::~CallGuard() {
  if (!admitted_) return;
  --calls_in_progress;
  runtime_lock.unlock();
  end_if_interrupted();
}

/// For _exit, which skips the exit handlers; see link/loader.cpp.
CUDA_API void heddleBeforeExit(int status) {
  if (last_caller != getpid()) return;  // A child of vfork shares these variables.
  exit_status = status;
  at_exit();
}

}  // namespace heddle::cudart
