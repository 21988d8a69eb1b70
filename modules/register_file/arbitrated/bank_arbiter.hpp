// Shares the banks' read ports among the operand collectors. Each bank has a queue of requests, and
// serves as many of the oldest in a cycle as it has ports.
#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "modules/messages/in_flight.hpp"
#include "modules/register_file/banks.hpp"

namespace heddle {

/// Holds one operation from its issue until its unit starts it.
struct Collector {
  InFlight message;
  const Operation* traffic = nullptr;  ///< See RegisterCache.
  Cycle issued_at = 0;
  unsigned missing = 0;        ///< Operands that are yet to be read.
  bool is_backlogged = false;  ///< The reads of others make its own take longer.
  bool is_offered = false;     ///< To a shared unit, which has yet to take it.

  Pipe pipe() const { return message.operation->pipe; }
};

class BankArbiter {
 public:
  explicit BankArbiter(Banks& banks) : banks_(banks), queues_(banks.count) {}

  /// Queues a request for each operand. Returns the cycles beyond this one until all are served.
  Cycle request(Collector& collector) {
    Cycle wait = 0;
    for (const Row row : collector.traffic->reads()) {
      if (!Banks::hold(row)) continue;
      std::deque<Collector*>& queue = queues_[banks_.of(row)];
      wait = std::max<Cycle>(wait, queue.size() / banks_.read_ports);
      queue.push_back(&collector);
      ++collector.missing;
    }
    return wait;
  }

  /// Does one cycle's reads.
  void grant(Cycle now) {
    for (std::deque<Collector*>& queue : queues_) {
      for (unsigned port = 0; port < banks_.read_ports && !queue.empty(); ++port) {
        Collector& collector = *queue.front();
        queue.pop_front();
        --collector.missing;
        ++banks_.reads;
        if (now > collector.issued_at) ++banks_.read_conflicts;
      }
    }
  }

 private:
  Banks& banks_;
  std::vector<std::deque<Collector*>> queues_;  ///< By bank.
};

}  // namespace heddle
