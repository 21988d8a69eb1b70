#include "modules/memory/flat/flat_memory.hpp"

namespace heddle {

void FlatMemory::tick(Cycle now) {
  if (now >= free_at_ && requests->ready(now)) {
    const LineRequest request = requests->pop(now);
    free_at_ = now + request.passes;
    completions->push(now, {request.access, 1, source_},
                      result_delay(request.access->message, latency_ + request.passes - 1));
  }
  if (requests->ready(now)) wake_at(free_at_);
}

void FlatCodeMemory::tick(Cycle now) {
  misses.for_each_ready(now, [&](unsigned client, Link<CodeLine>& link) {
    while (link.ready(now)) fills[client].push(now, link.pop(now));
  });
}

}  // namespace heddle
