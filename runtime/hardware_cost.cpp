#include "runtime/hardware_cost.hpp"

#include <array>

#include "arch/program/widths.hpp"
#include "arch/reconvergence/policy.hpp"
#include "arch/reconvergence/storage.hpp"
#include "modules/gpu/occupancy.hpp"
#include "modules/messages/machine.hpp"
#include "modules/shuffle/topology.hpp"

namespace heddle {
namespace {

constexpr uint64_t kWordBits = 32;

/// Reads a parameter that its unit keeps to itself.
template <class Value>
const Value& lookup(const Config& config, const char* key) {
  const Parameter* parameter = Parameter::find(key);
  if (parameter == nullptr) throw std::logic_error(std::string("no parameter ") + key);
  return std::get<Value>(config.value(*parameter));
}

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

uint64_t stack_bits(const Config& config) {
  const auto policy = Registry<Reconvergence>::create(config[kReconvergencePolicy], config);
  const WarpSizes sizes{.mask = config[kWarpWidth],
                        .entries = lookup<uint64_t>(config, "simt_stack.entries"),
                        .registers = config[kRegistersPerSm] / config[kMaxThreadsPerSm]};
  return warps(config) * dynamic_cast<const PolicyStorage&>(*policy).bits_per_warp(sizes);
}

uint64_t cache_bytes(const Config& config) {
  if (lookup<std::string>(config, "memory.model") == "flat") return 0;
  return config[kSmCount] * lookup<uint64_t>(config, "l1.size") +
         lookup<uint64_t>(config, "l2.size");
}

uint64_t shuffle_crosspoints(const Config& config) {
  const bool shared = lookup<std::string>(config, "shuffle.scope") == "sm";
  const uint64_t units = config[kSmCount] * (shared ? 1 : config[kSchedulersPerSm]);
  return units * Registry<ShuffleTopology>::create(config[kShuffleTopology], config)->crosspoints();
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
