#include "support/host_threads.hpp"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <heddle/bits.hpp>

namespace heddle {

unsigned usable_cores() {
  cpu_set_t set;
  uint64_t cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
  // A container's share of a large machine. With no quota the file says "max".
  uint64_t quota = 0;
  uint64_t period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period != 0) {
    cores = std::min(cores, ceil_div(quota, period));
  }
  return std::clamp<uint64_t>(cores, 1, HostThreads::kMost);
}

}  // namespace heddle
