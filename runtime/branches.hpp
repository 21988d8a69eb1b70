// What each branch of a kernel did during a launch.
#pragma once

#include <vector>

#include "arch/program/program.hpp"
#include "arch/state/profile.hpp"

namespace heddle {

struct BranchProfile {
  const Instruction* instruction;
  OperationProfile counts;
};

/// The branches that ran and could have parted a warp, in the order of the program.
std::vector<BranchProfile> branches_of(const Program& program, const Profile& profile);

}  // namespace heddle
