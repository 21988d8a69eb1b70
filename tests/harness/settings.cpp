#include "tests/harness/settings.hpp"

namespace heddle::test {

Settings operator+(Settings first, const Settings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Config make_config(const Settings& settings) {
  Config config = Config::defaults();
  for (const std::string& setting : settings) {
    const size_t equals = setting.find('=');
    config.set(setting.substr(0, equals), setting.substr(equals + 1));
  }
  return config;
}

}  // namespace heddle::test
