#include "modules/memory/flat/flat_system.hpp"

#include "modules/memory/common/latencies.hpp"
#include "modules/memory/flat/flat_memory.hpp"
#include "modules/memory/load_store/memory_pipe.hpp"

namespace heddle {
namespace {

const IntegerParameter kGlobalLatency{
    "latency.global",
    400,
    {1, 1000000},
    "cycles",
    "With the flat memory model, an access to global or local memory, or an instruction miss"};

class FlatPipe final : public MemoryPipe {
 public:
  FlatPipe(const sc_core::sc_module_name& module_name, const Site& site, unsigned sm,
           std::span<const MemoryClient> clients)
      : MemoryPipe(module_name, site, sm, clients),
        data_("data", site, site.config[kGlobalLatency], DataSource::dram),
        constants_("constants", site, site.config[kConstantLatency], DataSource::constant),
        code_("code", site) {
    serve_with(data_.requests, constants_.requests);
    collect_from(data_.completions);
    collect_from(constants_.completions);
    for (const MemoryClient& client : clients) {
      connect(client.code_misses, code_.misses, {.latency = 0});
      connect(code_.fills, client.code_fills, {.latency = site.config[kGlobalLatency]});
    }
  }

 private:
  FlatMemory data_;
  FlatMemory constants_;
  FlatCodeMemory code_;
};

}  // namespace

std::unique_ptr<sc_core::sc_module> FlatSystem::attach(const Site& sm,
                                                       std::span<const MemoryClient> clients) {
  const std::string name = "memory" + std::to_string(attached_);
  return std::make_unique<FlatPipe>(name.c_str(), sm, attached_++, clients);
}

}  // namespace heddle
