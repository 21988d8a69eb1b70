// What the policies that a config names would keep on chip, in bits over the whole GPU.
#pragma once

#include <heddle/config.hpp>

namespace heddle {

struct PolicyStorage {
  uint64_t reconvergence = 0;
  uint64_t others = 0;
};

/// It builds one SM's policies, and one of each other kind, and multiplies.
PolicyStorage policy_storage(const Config& config);

}  // namespace heddle
