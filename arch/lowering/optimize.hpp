// The way into passes/, which builds on this folder.
#pragma once

#include "arch/lowering/routine.hpp"
#include "support/config.hpp"

namespace heddle::lowering {

extern const FlagParameter kOptimize;
extern const IntegerParameter kReservedRegisters;

/// Runs the passes that are switched on, in their order.
void optimize(Routine& routine, const Config& config);

}  // namespace heddle::lowering
