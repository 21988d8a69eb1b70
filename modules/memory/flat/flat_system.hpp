// memory.model: flat. Each SM has a pipe of its own with one latency, half way along which
// accesses take effect.
#pragma once

#include "modules/memory/common/memory_system.hpp"

namespace heddle {

class FlatSystem final : public MemorySystem {
 public:
  FlatSystem(ClockDomain& domain, const Config& config);

  std::unique_ptr<sc_core::sc_module> attach(const Site& sm, std::span<const MemoryClient> clients,
                                             Outputs<KernelArrival>& kernels) override;
  void host_wrote(Address /*address*/, uint64_t /*bytes*/) override {}

 private:
  unsigned attached_ = 0;
};

}  // namespace heddle
