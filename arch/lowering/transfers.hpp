// What indexed branches, calls and returns do when they run. Each lane has a call stack of its own,
// so all of them work under divergence.
//
// A call copies its arguments from the caller's frame or registers to the callee's, and a return
// copies the results back. The callee's frame starts at the thread's stack pointer.
#pragma once

#include "arch/isa/context.hpp"

namespace heddle::lowering {

/// Source 0 picks one of `mode` entries of Program::jump_targets, which start at `offset`.
void jump_by_index(Context& context);
void call_function(Context& context);
void call_builtin(Context& context);
void return_to_caller(Context& context);

}  // namespace heddle::lowering
