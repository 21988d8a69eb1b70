// Policies by name. A policy is one file that ends with a registration:
//
//   const Registry<WarpScheduler>::Add<GreedyThenOldest> kGto{"gto", "Greedy then oldest"};
//
// Nothing else changes: the config key accepts the name and `heddle list` shows it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace heddle {

class Config;

/// One value that a choice parameter accepts.
struct Choice {
  std::string name;
  std::string help;
};

template <class Policy>
class Registry {
 public:
  /// `Implementation` is built from the Config if it has such a constructor.
  template <class Implementation>
  struct Add {
    Add(const char* name, const char* help) { entries()[name] = {help, &make<Implementation>}; }
  };

  using Factory = std::unique_ptr<Policy> (*)(const Config&);

  /// `name` must be registered; a Config has checked that.
  static Factory factory(const std::string& name) { return entries().at(name).factory; }

  static std::unique_ptr<Policy> create(const std::string& name, const Config& config) {
    return factory(name)(config);
  }

  static std::vector<Choice> choices() {
    std::vector<Choice> all;
    for (const auto& [name, entry] : entries()) all.push_back({name, entry.help});
    return all;
  }

 private:
  struct Entry {
    const char* help;
    Factory factory;
  };

  template <class Implementation>
  static std::unique_ptr<Policy> make([[maybe_unused]] const Config& config) {
    if constexpr (std::is_constructible_v<Implementation, const Config&>) {
      return std::make_unique<Implementation>(config);
    } else {
      return std::make_unique<Implementation>();
    }
  }

  static std::map<std::string, Entry>& entries() {
    static std::map<std::string, Entry> all;
    return all;
  }
};

}  // namespace heddle
