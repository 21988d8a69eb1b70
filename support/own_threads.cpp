#include "support/own_threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <latch>
#include <memory>
#include <string>
#include <utility>

namespace heddle {
namespace {

constexpr const char* kName = "heddle-helper";

/// While it lives the thread takes only its own faults, and so will one that it starts.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, own);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// In a virtual machine Linux often leaves a new thread on its parent's core for milliseconds.
class CoreToLeave {
 public:
  CoreToLeave() {
    if (sched_getaffinity(0, sizeof allowed_, &allowed_) != 0) return;
    others_ = allowed_;
    CPU_CLR(sched_getcpu(), &others_);
  }

  /// It may come back later.
  void push_off(pthread_t thread) const {
    if (pthread_setaffinity_np(thread, sizeof others_, &others_) == 0)
      pthread_setaffinity_np(thread, sizeof allowed_, &allowed_);
  }

 private:
  cpu_set_t allowed_{};
  cpu_set_t others_{};
};

}  // namespace

std::jthread start_own_thread(std::function<void(std::stop_token)> body) {
  const SignalsBlocked blocked;
  const CoreToLeave core;
  // Whichever of the two gets that core first sends the new one away. Its body starts once
  // neither will touch its affinity again.
  const auto is_placed = std::make_shared<std::latch>(1);
  std::jthread thread([core, is_placed, run = std::move(body)](std::stop_token stop) {
    core.push_off(pthread_self());
    pthread_setname_np(pthread_self(), kName);
    while (!is_placed->try_wait()) std::this_thread::yield();
    run(std::move(stop));
  });
  core.push_off(thread.native_handle());
  is_placed->count_down();
  return thread;
}

unsigned count_program_threads() {
  unsigned count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream comm(task.path() / "comm");
    if (std::getline(comm, name) && name != kName) ++count;
  }
  return count;
}

}  // namespace heddle
