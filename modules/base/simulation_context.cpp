#include "modules/base/simulation_context.hpp"

#include <sysc/kernel/sc_externs.h>
#include <sysc/kernel/sc_simcontext.h>

// The SystemC library refers to sc_main even when a program has a main() of its own.
[[gnu::weak]] int sc_main(int /*argc*/, char* /*argv*/[]) { return 1; }

namespace heddle {

SimulationContext::SimulationContext() : context_(std::make_unique<sc_core::sc_simcontext>()) {
  activate();
}

SimulationContext::~SimulationContext() {
  activate();
  context_.reset();
  sc_core::sc_curr_simcontext = nullptr;
  sc_core::sc_default_global_context = nullptr;
}

void SimulationContext::activate() const {
  sc_core::sc_curr_simcontext = context_.get();
  sc_core::sc_default_global_context = context_.get();
}

}  // namespace heddle
