// A SystemC simulation of one's own.
//
// The standard gives a process one simulation, which elaborates once. Tests, sweeps and a device
// that recovers from a fault need more, so this class swaps the kernel's context pointer. That is
// outside the standard, and is done nowhere else.
#pragma once

#include <memory>

namespace sc_core {
class sc_simcontext;
}

namespace heddle {

/// Declare it before the modules that live in it, and activate it before using or destroying them.
class SimulationContext {
 public:
  SimulationContext();
  SimulationContext(const SimulationContext&) = delete;
  SimulationContext& operator=(const SimulationContext&) = delete;
  ~SimulationContext();

  void activate() const;

 private:
  std::unique_ptr<sc_core::sc_simcontext> context_;
};

}  // namespace heddle
