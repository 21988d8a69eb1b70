// Runs a lockstep or collective operation within one hardware warp, one logical warp at a time.
#pragma once

#include <span>

#include "arch/execution/segment.hpp"
#include "arch/isa/context.hpp"

namespace heddle {

/// Lanes of one segment that name the same member mask. Both masks are in logical lanes.
struct MemberGroup {
  LaneMask lanes;
  LaneMask mask;
};

/// The group of the lowest of `lanes`, which are hardware lanes. It may leave out those that are
/// outside their own mask. `context` is the hardware warp's.
MemberGroup first_group(const Context& context, const Segment& segment, LaneMask lanes);

/// The logical lanes that a lane of the context names as the members of its collective.
LaneMask member_mask(const Context& context, unsigned lane);

/// The logical lanes to which an exchange gives order: none unless it is a collective. Members that
/// have exited, or that a stack holds back, stand still, and so count as present.
LaneMask meeting_members(const Context& context);

inline bool has_constant_mask(const Operation& collective) {
  const std::span<const Row> rows = collective.sources().last(2);
  return rows[0].kind() == Row::Kind::constant && rows[1].kind() == Row::Kind::constant;
}

/// Whether each of the context's lanes names, of those, only lanes that give the same mask.
bool masks_agree(const Context& context);

/// Whether lanes at these two collectives meet, if they give the same mask.
bool have_same_qualifiers(const Operation& a, const Operation& b);

void run_lockstep(const Context& context);

/// Runs the operation for every group whose members are all here with its mask. Returns the other
/// lanes, which have to wait.
LaneMask run_collective(Context& context);

/// Under a stack, members that are elsewhere in the same hardware warp can never come. This warns
/// that the operation goes ahead without `absent`, in logical lanes.
void warn_of_absent_members(const Context& context, LaneMask absent);

}  // namespace heddle
