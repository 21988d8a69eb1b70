// From a function's syntax tree to a routine, with one node for each instruction.
#pragma once

#include "arch/lowering/routine.hpp"

namespace heddle::lowering {

/// Lowering gives up after this many errors: each may search all names for a suggestion.
inline constexpr size_t kMaxErrors = 100;

/// Every bad or unsupported statement becomes a diagnostic of the routine.
Routine translate(const Symbol& function, const Symbols& symbols, const Config& config);

}  // namespace heddle::lowering
