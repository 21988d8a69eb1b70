// An atomic or a load that takes effect away from its warp. Its operands are copied at issue, its
// handler runs on the copy when the lanes reach memory, and its results go back on completion.
#pragma once

#include <cstddef>

#include "arch/isa/context.hpp"
#include "arch/state/late_effect.hpp"

namespace heddle::isa {

/// Copies the operands and the addresses of `lanes`.
LateEffect& detach(const Context& context, LaneMask lanes);

/// Runs some of its lanes. `places` says by lane where the bytes lie.
void perform(LateEffect& access, LaneMask lanes, std::byte* const* places);

/// Writes the results to the warp's registers. Every lane must have been performed.
void deliver(LateEffect& access);

}  // namespace heddle::isa
