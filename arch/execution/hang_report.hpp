// Says where every lane of a stuck kernel stands, and for whom it waits.
#pragma once

#include <span>
#include <string>

#include "arch/state/fault.hpp"

namespace heddle {

struct RunningBlock;

/// A fault whose message is `headline`, then a line for each group of lanes of the first blocks.
Fault report_hang(FaultKind kind, const std::string& headline,
                  std::span<const RunningBlock* const> blocks);

}  // namespace heddle
