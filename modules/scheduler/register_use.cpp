#include "modules/scheduler/register_use.hpp"

#include "arch/execution/rows.hpp"
#include "arch/program/last_uses.hpp"

namespace heddle {
namespace {

LaneMask lanes_past_guard(const Warp& warp, const Operation& operation) {
  if (!operation.guarded) return warp.path.lanes;
  const Word* const pool =
      operation.guard.kind() == Row::Kind::constant ? warp.grid->constants.data() : warp.registers;
  const LaneMask holds = true_lanes(pool + size_t{operation.guard.index()} * warp.grid->stride,
                                    warp.grid->stride, warp.path.lanes);
  return operation.guard_negated ? warp.path.lanes - holds : holds;
}

}  // namespace

RegisterUse register_use_of(const WarpTable::Stream& stream) {
  const Warp& warp = *stream.warp;
  return {.warp = stream.owner.warp,
          .is_first = warp.operations == 0,
          .lanes = warp.path.lanes,
          .active = lanes_past_guard(warp, *stream.operation),
          .last_uses = stream.kernel->launch.last_uses->at(stream.pc)};
}

}  // namespace heddle
