#include "modules/register_file/booked/read_ports.hpp"

#include <algorithm>

namespace heddle {

[[gnu::noinline, gnu::flatten]] ReadPorts::Reads ReadPorts::queue(const Operation& operation,
                                                                  Cycle now) {
  Cycle done = now;
  for (const Row row : operation.ported_reads()) {
    if (!Banks::hold(row)) continue;
    const Cycle cycle = take_port(row, now);
    done = std::max(done, cycle);
    banks_.read_conflicts += cycle > now ? 1 : 0;
  }
  last_read_ = std::max(last_read_, done);
  return {done, done > now ? banks_.head_start(operation) : 0};
}

Cycle ReadPorts::take_port(Row row, Cycle now) {
  Queue& queue = queues_[banks_.of(row)];
  const Cycle cycle = std::max(queue.cycle, now);
  const unsigned taken = (queue.cycle == cycle ? queue.taken : 0) + 1;
  queue = taken == banks_.read_ports ? Queue{cycle + 1, 0} : Queue{cycle, taken};
  return cycle;
}

}  // namespace heddle
