// processes N [HOW]: launches a kernel N times, and then goes on or ends as HOW says.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

__global__ void nothing() {}
__global__ void increment(int* data) { ++data[threadIdx.x]; }

void launch(long times) {
  for (long i = 0; i < times; ++i) nothing<<<1, 32>>>();
}

void say_ready() { std::fclose(std::fopen("ready", "w")); }

[[noreturn]] void launch_for_ever() {
  int* data = nullptr;
  cudaMalloc(&data, 32 * sizeof *data);
  for (;;) increment<<<1, 32>>>(data);
}

[[noreturn]] void allocate_for_ever() {
  for (size_t i = 0;; ++i) std::vector<std::string>(i % 100, std::string(i % 1000, 'x'));
}

void fork_workers() {
  for (int worker = 0; worker < 2; ++worker) {
    if (fork() != 0) continue;
    launch(10);
    _exit(0);
  }
  while (wait(nullptr) > 0) {
  }
}

/// Lets a thread that outlives main meet whatever the exit handlers have destroyed.
[[gnu::destructor]] void linger() { usleep(5000); }

/// It is destroyed after all that the simulator has made on first use.
struct LastLaunch {
  int* data = nullptr;

  ~LastLaunch() {
    if (data != nullptr) increment<<<1, 32>>>(data);
  }
} last;

int main(int count, char** arguments) {
  const std::string how = count > 2 ? arguments[2] : "";
  launch(std::atol(arguments[1]));
  if (how == "fork") fork_workers();
  if (how == "late") {
    cudaMalloc(&last.data, 32 * sizeof *last.data);
    increment<<<1, 32>>>(last.data);
  }
  if (how == "killed") std::raise(SIGKILL);
  if (how == "detach") {
    std::thread(launch_for_ever).detach();
    usleep(50000);
  }
  if (how == "launching" || how == "allocating") say_ready();
  if (how == "launching") launch_for_ever();
  if (how == "allocating") allocate_for_ever();
}
