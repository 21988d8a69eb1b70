// The host computes a fused operation by running the handlers of its parts in turn.
#pragma once

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// Runs the `mode` parts of a fused operation, which start at `offset` in Program::parts.
void run_parts(Context& context);
Handler fused_handler(std::span<const Node> parts);

}  // namespace heddle::lowering
