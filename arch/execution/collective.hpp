// Runs a lockstep or collective operation within one hardware warp, one logical warp at a time.
#pragma once

#include "arch/execution/segment.hpp"
#include "arch/isa/context.hpp"

namespace heddle {

/// Lanes of one segment that name the same member mask. Both masks are in logical lanes.
struct MemberGroup {
  LaneMask lanes;
  LaneMask mask;
};

/// The group of the lowest of `lanes`, which are hardware lanes. `context` is the hardware warp's.
MemberGroup first_group(const Context& context, const Segment& segment, LaneMask lanes);

void run_lockstep(const Context& context);

/// Runs the operation for every group whose members are all here. Returns the other lanes, which
/// have to wait.
LaneMask run_collective(const Context& context);

/// Under a stack, members that are elsewhere in the same hardware warp can never come. This warns
/// that the operation goes ahead without `absent`, in logical lanes.
void warn_of_absent_members(const Context& context, LaneMask absent);

}  // namespace heddle
