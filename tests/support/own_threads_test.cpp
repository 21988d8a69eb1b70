#include "support/own_threads.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include <csignal>

namespace heddle::test {
namespace {

cpu_set_t own_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return cores;
}

bool blocks(int signal) {
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  return sigismember(&blocked, signal) == 1;
}

TEST(OwnThreads, MayRunOnEveryCoreOfTheirParent) {
  const cpu_set_t before = own_cores();
  for (int round = 0; round < 20; ++round) {
    cpu_set_t seen{};
    start_own_thread([&](const std::stop_token&) { seen = own_cores(); }).join();
    EXPECT_TRUE(CPU_EQUAL(&seen, &before));
  }
  const cpu_set_t after = own_cores();
  EXPECT_TRUE(CPU_EQUAL(&after, &before));
}

TEST(OwnThreads, LeaveSignalsToTheProgramAndDoNotCountAsIts) {
  start_own_thread([](const std::stop_token&) {
  }).join();  // A sanitizer starts its own with the first.
  const unsigned threads = count_program_threads();
  start_own_thread([&](const std::stop_token&) {
    EXPECT_TRUE(blocks(SIGINT));
    EXPECT_FALSE(blocks(SIGSEGV));
    EXPECT_EQ(count_program_threads(), threads);
  }).join();
  EXPECT_FALSE(blocks(SIGINT));
}

}  // namespace
}  // namespace heddle::test
