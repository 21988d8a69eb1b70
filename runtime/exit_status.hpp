// The exit statuses that scripts rely on.
#pragma once

namespace heddle {

inline constexpr int kExitOk = 0;
inline constexpr int kExitFailed = 1;  ///< An expectation, the sanitizer or a sweep point.
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitFault = 3;
inline constexpr int kExitInternalError = 70;  ///< A bug in Heddle. EX_SOFTWARE of sysexits.h.
inline constexpr int kExitInterrupted = 130;   ///< As a shell reports Ctrl-C.

}  // namespace heddle
