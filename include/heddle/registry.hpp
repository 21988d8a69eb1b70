// Policies by name. A policy is one file that ends with a registration:
//
//   const Registry<WarpScheduler>::Add<GreedyThenOldest> kGto{"gto", "Greedy then oldest"};
//
// Nothing else changes: the config key accepts the name and `heddle list` shows it.
#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

namespace heddle {

class Config;

/// One value that a choice parameter accepts.
struct Choice {
  std::string name;
  std::string help;
};

/// The library holds the entries, so a plug-in finds them whatever its symbols' visibility.
namespace detail {

using Maker = void* (*)(const Config&);

void add_entry(const std::type_info& kind, const char* name, const char* help, Maker maker);
Maker maker_of(const std::type_info& kind, const std::string& name);
std::vector<Choice> choices_of(const std::type_info& kind);

template <class Base, class Derived>
std::unique_ptr<Base> make([[maybe_unused]] const Config& config) {
  if constexpr (std::is_constructible_v<Derived, const Config&>) {
    return std::make_unique<Derived>(config);
  } else {
    return std::make_unique<Derived>();
  }
}

}  // namespace detail

template <class Kind>
class Registry {
 public:
  /// The name is new, and of lower-case letters, digits and underscores. `Implementation` is built
  /// from the Config if it has such a constructor.
  template <class Implementation>
  struct Add {
    Add(const char* name, const char* help) {
      detail::add_entry(typeid(Kind), name, help, [](const Config& config) -> void* {
        return detail::make<Kind, Implementation>(config).release();
      });
    }
  };

  /// `name` must be registered; a Config has checked that.
  static std::unique_ptr<Kind> create(const std::string& name, const Config& config) {
    return std::unique_ptr<Kind>(static_cast<Kind*>(detail::maker_of(typeid(Kind), name)(config)));
  }

  static std::vector<Choice> choices() { return detail::choices_of(typeid(Kind)); }
};

}  // namespace heddle
