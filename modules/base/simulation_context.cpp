#include "modules/base/simulation_context.hpp"

#include <sysc/kernel/sc_externs.h>
#include <sysc/kernel/sc_simcontext.h>

// The SystemC library refers to sc_main even when a program has a main() of its own.
[[gnu::weak]] int sc_main(int /*argc*/, char* /*argv*/[]) { return 1; }

namespace heddle {
namespace {

void make_current(sc_core::sc_simcontext* context) {
  sc_core::sc_curr_simcontext = context;
  sc_core::sc_default_global_context = context;
}

}  // namespace

SimulationContext::Keeper::Keeper() : kept_(sc_core::sc_curr_simcontext) {}

SimulationContext::Keeper::~Keeper() { make_current(kept_); }

SimulationContext::SimulationContext() : context_(std::make_unique<sc_core::sc_simcontext>()) {
  activate();
}

SimulationContext::~SimulationContext() {
  activate();
  context_.reset();
  make_current(nullptr);
}

void SimulationContext::activate() const { make_current(context_.get()); }

}  // namespace heddle
