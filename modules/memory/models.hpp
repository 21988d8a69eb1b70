// The memory systems that memory.model chooses between.
#pragma once

#include <memory>

#include "modules/memory/common/memory_system.hpp"

namespace heddle {

class OutsideMemory;

/// Builds the parts that all SMs share, inside the SystemC module under construction.
std::unique_ptr<MemorySystem> make_memory_system(ClockDomain& domain, const Config& config,
                                                 OutsideMemory* outside = nullptr);

/// Whether the config's DRAM answers from SystemC processes of its own.
bool memory_has_processes(const Config& config);

}  // namespace heddle
