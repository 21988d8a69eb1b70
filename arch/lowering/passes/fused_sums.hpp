// The commonest fused operations are the sums that make an index or an address. The host computes
// them in one go, with no parts and no rows between them.
#pragma once

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// Null for any other fused node.
Handler fused_sum_handler(const Node& sum, const Config& config);

}  // namespace heddle::lowering
