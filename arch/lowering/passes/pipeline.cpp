#include "arch/lowering/passes/pipeline.hpp"

#include "support/config.hpp"

namespace heddle::lowering {

const FlagParameter kOptimize{
    "lowering.optimize", true,
    "Lower PTX as a compiler would. Off, each instruction is one operation and no pass runs"};

void optimize(Routine& routine, const Config& config) {
  if (!config[kOptimize]) return;
  for (const Pass* pass : {&kFoldParameters}) {
    if (config[pass->enabled]) pass->run(routine, config);
  }
}

}  // namespace heddle::lowering
