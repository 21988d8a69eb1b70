#include "arch/lowering/passes/pipeline.hpp"

#include "arch/lowering/passes/copies.hpp"
#include "arch/lowering/passes/dead_code.hpp"
#include "support/config.hpp"

namespace heddle::lowering {

const FlagParameter kOptimize{
    "lowering.optimize", true,
    "Lower PTX as a compiler would. Off, each instruction is one operation and no pass runs"};
const IntegerParameter kReservedRegisters{
    "lowering.reserved_registers",
    3,
    {0, 64},
    "registers",
    "Added to the count of optimised code: the stack pointer, and the two that Volta keeps"};

void optimize(Routine& routine, const Config& config) {
  if (!config[kOptimize]) return;
  recognize_copies(routine, config);
  keep_unread_results(routine);
  // The folding passes rely on registers with one writer, which coalescing destroys.
  for (const Pass* pass :
       {&kFoldMoves, &kFoldParameters, &kFoldImmediates, &kFoldAddresses, &kFoldConstantLoads,
        &kMergeSharedLoads, &kDropAtomicResults, &kAggregateAtomics, &kFuse, &kSplitWide,
        &kExpandDivision, &kExpandFences, &kCoalesceMoves, &kBalancePipes, &kMarkGuards,
        &kSchedule}) {
    if (config[pass->enabled]) pass->run(routine, config);
  }
}

}  // namespace heddle::lowering
