#include "runtime/hardware_cost.hpp"

#include <array>

#include "arch/program/widths.hpp"
#include "modules/gpu/occupancy.hpp"
#include "modules/gpu/policy_storage.hpp"
#include "modules/messages/machine.hpp"
#include "modules/shuffle/topology.hpp"
#include "support/policy_host.hpp"

namespace heddle {
namespace {

constexpr uint64_t kWordBits = 32;

uint64_t warps(const Config& config) {
  return config[kSmCount] * config[kSchedulersPerSm] * warps_per_scheduler(config);
}

/// An entry of the cache has a tag, and for each lane a word and whether it is held and needed.
uint64_t register_file_bits(const Config& config) {
  constexpr uint64_t kTagBits = 8;
  const uint64_t entry_bits = kTagBits + config[kWarpWidth] * (kWordBits + 2);
  return config[kSmCount] * config[kRegistersPerSm] * kWordBits +
         warps(config) * config[kRegisterCacheEntries] * entry_bits;
}

uint64_t stack_bits(const Config& config) { return policy_storage(config).reconvergence; }
uint64_t policy_bits(const Config& config) { return policy_storage(config).others; }

uint64_t cache_bytes(const Config& config) {
  if (config.text("memory.model") == "flat") return 0;
  return config[kSmCount] * config.number("l1.size") + config.number("l2.size");
}

uint64_t shuffle_crosspoints(const Config& config) {
  const bool shared = config.text("shuffle.scope") == "sm";
  const uint64_t units = config[kSmCount] * (shared ? 1 : config[kSchedulersPerSm]);
  PolicyHost sm(config);
  return units * sm.build<ShuffleTopology>(config[kShuffleTopology])->crosspoints();
}

struct Cost {
  const char* name;
  uint64_t (*of)(const Config&);
};

constexpr std::array kCosts = {
    Cost{"register_file_bits", register_file_bits},
    Cost{"stack_bits", stack_bits},
    Cost{"cache_bytes", cache_bytes},
    Cost{"shuffle_crosspoints", shuffle_crosspoints},
    Cost{"policy_bits", policy_bits},
};

}  // namespace

const std::vector<std::string>& hardware_cost_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    all.reserve(kCosts.size());
    for (const Cost& cost : kCosts) all.emplace_back(cost.name);
    return all;
  }();
  return names;
}

std::vector<uint64_t> hardware_costs(const Config& config) {
  std::vector<uint64_t> costs;
  costs.reserve(kCosts.size());
  for (const Cost& cost : kCosts) costs.push_back(cost.of(config));
  return costs;
}

}  // namespace heddle
