// The passes that turn PTX into something like the machine code that a compiler makes of it. None
// changes a result or a count of PTX instructions, and each has a switch of its own.
#pragma once

#include "arch/lowering/routine.hpp"
#include "support/parameter.hpp"

namespace heddle::lowering {

extern const FlagParameter kOptimize;

struct Pass {
  FlagParameter enabled;
  void (*run)(Routine& routine, const Config& config);
};

extern const Pass kFoldParameters;

/// Runs the passes that are switched on, in their order.
void optimize(Routine& routine, const Config& config);

}  // namespace heddle::lowering
