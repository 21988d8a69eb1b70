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
  /// When it goes, it brings back the context that was active, which may be a user's own.
  class Keeper {
   public:
    Keeper();
    Keeper(const Keeper&) = delete;
    Keeper& operator=(const Keeper&) = delete;
    ~Keeper();

   private:
    sc_core::sc_simcontext* kept_;
  };

  SimulationContext();
  SimulationContext(const SimulationContext&) = delete;
  SimulationContext& operator=(const SimulationContext&) = delete;
  ~SimulationContext();

  void activate() const;

 private:
  std::unique_ptr<sc_core::sc_simcontext> context_;
};

}  // namespace heddle
