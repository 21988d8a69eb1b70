#include "apps/host/threads.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <heddle/error.hpp>

#include "support/host_threads.hpp"
#include "support/number.hpp"

namespace heddle::host {

unsigned default_threads(bool has_plugins) {
  if (has_plugins) return 1;
  const char* chosen = std::getenv("HEDDLE_THREADS");
  if (chosen == nullptr || *chosen == 0) return usable_cores();
  const uint64_t threads = parse_unsigned(chosen).value_or(0);
  if (threads >= 1 && threads <= HostThreads::kMost) return threads;
  throw InputError(fmt::format("HEDDLE_THREADS must be a whole number from 1 to {}, not '{}'",
                               HostThreads::kMost, chosen));
}

}  // namespace heddle::host
