#include "modules/memory/memory_system.hpp"

#include "modules/memory/flat/flat_system.hpp"

namespace heddle {
namespace {

const ChoiceParameter kModel{"memory.model",
                             "flat",
                             {{"flat", "Every access takes latency.global"}},
                             "What lies behind the load/store units"};

}  // namespace

std::unique_ptr<MemorySystem> MemorySystem::create(ClockDomain& /*domain*/,
                                                   const Config& /*config*/) {
  return std::make_unique<FlatSystem>();
}

}  // namespace heddle
