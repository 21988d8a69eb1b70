#include "apps/host/identity.hpp"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <filesystem>

namespace heddle::host {

const std::string& own_program() {
  static const std::string path = std::filesystem::read_symlink("/proc/self/exe");
  return path;
}

const std::string& host_name() {
  static const std::string name = [] {
    std::array<char, 256> text{};
    gethostname(text.data(), text.size() - 1);
    return std::string(text.data());
  }();
  return name;
}

unsigned available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return sysconf(_SC_NPROCESSORS_ONLN);
}

}  // namespace heddle::host
