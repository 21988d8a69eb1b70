// Ports through which one unit calls another, as TLM's timing annotation does.
//
// Where nothing that happens later can change when a unit does a piece of work, as in a pipeline
// that serves one scheduler in order, the unit need not tick through it. It books its resources and
// answers with the cycle. Back-pressure is then a later answer. The two must be in one partition,
// and within a stage all calls to a unit must come from one unit's ticks, so that no order of ticks
// can change the order of calls.
#pragma once

#include <type_traits>

#include "modules/base/port.hpp"

namespace heddle {

/// `Service` is an sc_interface that the other unit implements. Calls are quickest to its first
/// base.
template <class Service>
class Call : public Port {
 public:
  using Callee = Service;

  explicit Call(const char* port_name) : Port(port_name) {}

  Service* operator->() const { return service_; }
  Service& operator*() const { return *service_; }

  void attach(const Unit& callee, Service& service) {
    bind_callee(callee, service);
    service_ = &service;
  }

 private:
  Service* service_ = nullptr;
};

template <class From, class To>
  requires std::is_base_of_v<typename From::Callee, To>
void connect(From& port, To& unit) {
  port.attach(unit, unit);
}

}  // namespace heddle
