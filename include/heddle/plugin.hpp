// A plug-in is a shared library that ends with registrations, at namespace scope:
//
//   const heddle::AddScheduler<TakeTurns> kTakeTurns{"take_turns", "What it does, in a line"};
//   const heddle::AddObserver<BranchLog> kBranchLog;
//
// The same lines work in a program that links Heddle. A class is built from the Config if it has
// such a constructor.
#pragma once

#include <heddle/config.hpp>
#include <heddle/observer.hpp>
#include <heddle/scheduler.hpp>
#include <memory>
#include <string>
#include <type_traits>

namespace heddle::v1 {

/// As --plugin. Call it before a Config names what the plug-in adds.
void load_plugin(const std::string& path);

namespace detail {

template <class Base>
using Factory = std::unique_ptr<Base> (*)(const Config&);

template <class Base, class Derived>
std::unique_ptr<Base> make([[maybe_unused]] const Config& config) {
  if constexpr (std::is_constructible_v<Derived, const Config&>) {
    return std::make_unique<Derived>(config);
  } else {
    return std::make_unique<Derived>();
  }
}

void add_scheduler(const char* name, const char* help, Factory<WarpScheduler> factory);
void add_observer(Factory<Observer> factory);

}  // namespace detail

/// Makes `name` a value of scheduler.policy. It is new, and of lower-case letters, digits and
/// underscores. The texts must be literals.
template <class Scheduler>
struct AddScheduler {
  AddScheduler(const char* name, const char* help) {
    detail::add_scheduler(name, help, detail::make<WarpScheduler, Scheduler>);
  }
};

/// Gives every later run, and every later Gpu, an observer of this class.
template <class Watcher>
struct AddObserver {
  AddObserver() { detail::add_observer(detail::make<Observer, Watcher>); }
};

}  // namespace heddle::v1
