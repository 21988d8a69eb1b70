// Checks the promise of an aligned barrier, such as __syncthreads(): that all threads of a warp run
// the same instruction.
//
// Whether lanes arrive together depends on the policy and the width, so that is not the test. Each
// thread counts its barriers, and the n-th must be the same throughout a logical warp. A thread may
// leave early, but not by way of the code that follows a barrier which it skipped.
#pragma once

#include <memory>

#include "arch/execution/observer.hpp"
#include "arch/sanitizer/program_facts.hpp"

namespace heddle::sanitizer {

std::unique_ptr<Observer> make_aligned_barrier_check(const Block& block, const ProgramFacts& facts);

}  // namespace heddle::sanitizer
