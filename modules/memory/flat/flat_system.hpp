// memory.model: flat. Each SM has a memory of its own with one latency.
#pragma once

#include "modules/memory/memory_system.hpp"

namespace heddle {

class FlatSystem final : public MemorySystem {
 public:
  std::unique_ptr<sc_core::sc_module> attach(const Site& sm,
                                             std::span<const MemoryClient> clients) override;
  void host_wrote(Address /*address*/, uint64_t /*bytes*/) override {}

 private:
  unsigned attached_ = 0;
};

}  // namespace heddle
