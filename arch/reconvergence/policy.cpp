#include "arch/reconvergence/policy.hpp"

namespace heddle {

const ChoiceParameter kReconvergencePolicy{"reconvergence.policy", "its",
                                           Registry<Reconvergence>::choices,
                                           "How lanes that a branch has parted run and meet again"};

}  // namespace heddle
