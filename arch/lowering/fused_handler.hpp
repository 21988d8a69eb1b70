// How the host computes a fused operation. It is no concern of the timing model's.
#pragma once

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// Runs the `mode` parts of a fused operation, which start at `offset` in Program::parts.
void run_parts(Context& context);

/// That, or for the commonest sums a handler that needs no parts and no rows between them.
Handler fused_handler(const Node& whole, const Config& config);

}  // namespace heddle::lowering
