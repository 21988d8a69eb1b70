#include "modules/memory/flat/flat_memory.hpp"

namespace heddle {

void FlatMemory::tick(Cycle now) {
  while (now >= port_.free_at() && requests->ready(now)) {
    const LineRequest request = requests->pop(now);
    port_.take(now, uint64_t{request.passes} * request.access->slots_per_step(port_.slots()));
    const InFlight& message = request.access->message;
    Cycle delay = result_delay(message, latency_ + request.passes - 1);
    if (request.piece) values_.port(request.sm).start_trip(request.piece, now);
    // However long its operands took, a result cannot come back before it has been computed.
    const bool waits_for_effect = message.late != nullptr || request.kind == RequestKind::fence;
    if (request.piece && waits_for_effect) delay = std::max(delay, values_.trip() - 1);
    completions->push(now, {request.access, 1, source_}, delay);
  }
  if (requests->ready(now)) wake_at(port_.free_at());
}

void FlatCodeMemory::tick(Cycle now) {
  misses.for_each_ready(now, [&](unsigned client, Link<CodeLine>& link) {
    while (link.ready(now)) fills[client].push(now, link.pop(now));
  });
}

}  // namespace heddle
