// How the getenv hook speaks to the tracer: by a call of faccessat on a descriptor that cannot be
// open. The call fails and does no harm, and the hook needs no file that a program could close.
#pragma once

namespace heddle::sweep {

/// The call's path is the name of a variable, or "" to say that the hook is loaded.
inline constexpr int kHookDescriptor = -0x4864;

}  // namespace heddle::sweep
