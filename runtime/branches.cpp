#include "runtime/branches.hpp"

namespace heddle {

std::vector<BranchProfile> branches_of(const Program& program, const Profile& profile) {
  std::vector<BranchProfile> branches;
  for (Pc pc = 0; pc < profile.operations.size(); ++pc) {
    const Operation& op = program.operations[pc];
    const OperationProfile& counts = profile.operations[pc];
    const bool transfers = op.control >= Control::branch && op.control <= Control::ret;
    const bool can_part = op.guarded || op.control == Control::jump || counts.divergences != 0;
    if (transfers && can_part && counts.executions != 0)
      branches.push_back({&program.origin(op), counts});
  }
  return branches;
}

}  // namespace heddle
