#include "apps/cudart/lifetime.hpp"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "apps/cudart/runtime.hpp"
#include "support/own_threads.hpp"
#include "support/terminal.hpp"

namespace heddle::cudart {
namespace {

/// How long an exit waits for another thread's call before it cuts that short.
constexpr std::chrono::seconds kGrace{1};
constexpr unsigned kCrashPatienceSeconds = 30;

// None of these has a destructor, so threads that outlive main can still use them.
std::recursive_timed_mutex runtime_lock;
std::atomic<unsigned> contenders = 0;  ///< For the lock.
thread_local unsigned calls_in_progress = 0;
thread_local bool is_finishing = false;  ///< It keeps the lock, whatever it waits for.
std::atomic<bool> closed = false;
std::atomic<bool> stop_launch = false;
std::atomic<pid_t> last_caller = 0;
std::atomic<pid_t> watched_process = 0;
std::atomic<int> exit_status = 0;
std::atomic<int> interrupting_signal = 0;
std::atomic<double> interrupted_at = 0;
const Stopwatch kClock;
sem_t signal_came;

void take_lock() {
  ++contenders;
  runtime_lock.lock();
  --contenders;
}

void finish(Ending ending) {
  if (last_caller != getpid()) return;  // A forked child may have been born with the lock held.
  closed = true;
  ++contenders;
  if (!runtime_lock.try_lock_for(kGrace)) {
    stop_launch = true;
    runtime_lock.lock();
  }
  --contenders;
  // The program's own signal handler has called exit in the middle of a call.
  if (ending.kind == Ending::Kind::exit && calls_in_progress > 0)
    ending.kind = Ending::Kind::interrupt;
  is_finishing = true;
  if (calls_in_progress == 0)
    Runtime::instance().pacer().finish_at_end(ending.kind != Ending::Kind::exit);
  if (ending.kind == Ending::Kind::exit && interrupting_signal != 0)
    ending = {Ending::Kind::interrupt, interrupting_signal};
  Runtime::instance().finish(ending);
  is_finishing = false;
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
  end_if_interrupted();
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
  start_thread([] {
    while (sem_wait(&signal_came) != 0) {
    }
    end_if_interrupted();
  });
}

/// A child must find the work of its parent done, and not do it again.
void before_fork() {
  const Error before = last_error();
  if (last_caller == getpid())
    call(Reach::host, [](Runtime& runtime) { runtime.pacer().finish_for_fork(); });
  last_error() = before;
  take_lock();
}

void in_child() {
  std::construct_at(&runtime_lock);  // Its owner is a thread of the parent.
  contenders = 0;
  Runtime::instance().pacer().forget_threads();
}

}  // namespace

void start_thread(std::function<void()> body) {
  start_own_thread([run = std::move(body)](const std::stop_token&) { run(); }).detach();
}

void step_aside(const std::function<void()>& meanwhile) {
  if (is_finishing) return meanwhile();
  for (unsigned i = 0; i < calls_in_progress; ++i) runtime_lock.unlock();
  meanwhile();
  for (unsigned i = 0; i < calls_in_progress; ++i) take_lock();
  require(!closed, Error::unloading);
}

void let_others_call() {
  if (contenders == 0 || is_finishing) return;
  // The lock is not fair, so this thread would only take it again.
  step_aside([] { std::this_thread::sleep_for(std::chrono::microseconds(50)); });
}

void watch_for_exit() {
  pthread_atfork(before_fork, [] { runtime_lock.unlock(); }, in_child);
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

void stop_process() {
  end_if_interrupted();
  finish({Ending::Kind::stop});
  fcloseall();  // What the program has written so far is kept, as at an exit.
  std::_Exit(0);
}

const std::atomic<bool>& interrupt_flag() { return stop_launch; }

CallGuard::CallGuard() {
  end_if_interrupted();
  if (closed) return;
  take_lock();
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
