// The passes that turn PTX into something like the machine code that a compiler makes of it. None
// changes a result, the shape of the control-flow graph or a count of PTX instructions.
#pragma once

#include <heddle/parameter.hpp>

#include "arch/lowering/optimize.hpp"

namespace heddle::lowering {

struct Pass {
  FlagParameter enabled;
  void (*run)(Routine& routine, const Config& config);
};

extern const Pass kFoldMoves;
extern const Pass kFoldParameters;
extern const Pass kFoldImmediates;
extern const Pass kFoldAddresses;
extern const Pass kFoldConstantLoads;
extern const Pass kMergeSharedLoads;
extern const Pass kDropAtomicResults;
extern const Pass kAggregateAtomics;
extern const Pass kFuse;
extern const Pass kSplitWide;
extern const Pass kExpandDivision;
extern const Pass kExpandFences;
extern const Pass kCoalesceMoves;
extern const Pass kBalancePipes;
extern const Pass kMarkGuards;
extern const Pass kSchedule;

}  // namespace heddle::lowering
