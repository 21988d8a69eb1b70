// What each operation of a program did during a launch.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "arch/state/lane_mask.hpp"

namespace heddle {

struct OperationProfile {
  uint64_t executions = 0;
  uint64_t lanes = 0;        ///< Active lanes before the guard, over all executions.
  uint64_t divergences = 0;  ///< Executions that parted the lanes.
};

struct Profile {
  std::vector<OperationProfile> operations;               ///< By Pc.
  std::array<uint64_t, kMaxLanes + 1> by_active_lanes{};  ///< Operations run with so many lanes.
};

}  // namespace heddle
