// What a register file cache is told of an operation that is about to issue.
#pragma once

#include "modules/messages/back_end.hpp"
#include "modules/scheduler/warp_table.hpp"

namespace heddle {

/// The stream's path must be the one that its warp runs.
RegisterUse register_use_of(const WarpTable::Stream& stream);

}  // namespace heddle
