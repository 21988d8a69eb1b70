#include "apps/sweep/inputs/access_log.hpp"

#include <unistd.h>

#include <fstream>

namespace heddle::sweep {

// Each field ends in a zero byte, which alone cannot be in a path.
bool append_access(int log, const Access& access) {
  const std::string bytes = static_cast<char>(access.use) + access.name + '\0' + access.target +
                            '\0' + access.state + '\0';
  return write(log, bytes.data(), bytes.size()) == std::ssize(bytes);
}

std::vector<Access> read_access_log(const std::string& path) {
  std::ifstream file(path);
  const auto take = [&](std::string& field) { return std::getline(file, field, '\0').good(); };
  std::vector<Access> log;
  for (char use = 0; file.get(use);) {
    Access access{static_cast<Use>(use), ""};
    if (take(access.name) && take(access.target) && take(access.state))
      log.push_back(std::move(access));
  }
  return log;
}

}  // namespace heddle::sweep
