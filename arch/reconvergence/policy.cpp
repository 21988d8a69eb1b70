#include "arch/reconvergence/policy.hpp"

namespace heddle {

const ChoiceParameter kReconvergencePolicy{"reconvergence.policy", "its",
                                           Registry<Reconvergence>::choices,
                                           "How lanes that a branch has parted run and meet again"};

WarpSizes Reconvergence::sizes() const {
  const auto count = [&](const char* key) { return static_cast<uint64_t>(config().number(key)); };
  return {.mask = count("warp.width"),
          .entries = count("simt_stack.entries"),
          .registers = count("sm.registers") / count("sm.max_threads")};
}

}  // namespace heddle
