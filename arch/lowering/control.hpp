// bra, brx.idx, call, ret and exit. They name labels and functions, which Decoder does not show to
// the other instruction families, so the front end lowers them itself.
#pragma once

#include "arch/lowering/routine.hpp"
#include "arch/lowering/scope.hpp"

namespace heddle::lowering {

/// Makes `node` what `ret` is in the routine: an exit from a kernel, or a return from a function.
void make_return(Node& node, Routine& routine, Scope& scope);

}  // namespace heddle::lowering
