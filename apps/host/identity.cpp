#include "apps/host/identity.hpp"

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

}  // namespace heddle::host
