#include "modules/memory/models.hpp"

#include "modules/memory/dram/dram_port.hpp"
#include "modules/memory/flat/flat_system.hpp"
#include "modules/memory/hierarchy/hierarchy_system.hpp"

namespace heddle {
namespace {

const ChoiceParameter kModel{"memory.model",
                             "hierarchy",
                             {{"flat", "Every access takes latency.global"},
                              {"hierarchy", "L1 caches, a crossbar, L2 slices and DRAM channels"}},
                             "What lies behind the load/store units"};

}  // namespace

std::unique_ptr<MemorySystem> make_memory_system(ClockDomain& domain, const Config& config,
                                                 OutsideMemory* outside) {
  if (config[kModel] == "flat") return std::make_unique<FlatSystem>(domain, config);
  return make_hierarchy(domain, outside);
}

bool memory_has_processes(const Config& config) {
  return config[kModel] != "flat" && DramPort::has_processes(config);
}

}  // namespace heddle
