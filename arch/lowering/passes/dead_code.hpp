// Clears away what a pass has made useless.
#pragma once

#include <vector>

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// How often each register is read.
std::vector<unsigned> count_reads(const Routine& routine);

/// Protects the computations that are already dead as written. Compilers leave none, and a person
/// who writes one wants to time it.
void keep_unread_results(Routine& routine);

/// Removes computations whose results nothing reads, and copies of registers to themselves.
void remove_dead_code(Routine& routine);

}  // namespace heddle::lowering
