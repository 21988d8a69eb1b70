// Gets the record written however the program ends: by returning, exit, _exit, a crash or Ctrl-C.
#pragma once

#include <atomic>

namespace heddle::cudart {

/// Call it once the Runtime exists. It takes only signals that the program has left at default.
void watch_for_the_end();

/// True after SIGINT or SIGTERM, so that the running launch stops.
const std::atomic<bool>& interrupt_flag();

/// Holds the runtime's lock for one call. An interrupt that comes meanwhile ends the process when
/// the call is over and the state is whole.
class CallGuard {
 public:
  CallGuard();
  CallGuard(const CallGuard&) = delete;
  CallGuard& operator=(const CallGuard&) = delete;
  ~CallGuard();
};

}  // namespace heddle::cudart
