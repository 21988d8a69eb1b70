// The reading side of a register file.
//
// An operation's reads queue at the banks, oldest first. With no conflict they are done in its
// issue cycle. The reads of its own that share a bank are part of its latency, as they are in a
// measured chain; waiting for others' reads adds to it.
#pragma once

#include "modules/register_file/banks.hpp"
#include "support/arena.hpp"
#include "support/config.hpp"
#include "support/counter.hpp"

namespace heddle {

class ReadPorts {
 public:
  struct Reads {
    Cycle done;        ///< The cycle of the last.
    Cycle head_start;  ///< See InFlight.

    bool waited_for_others(Cycle now) const { return done > now + head_start; }
  };

  ReadPorts(const Config& config, CounterSet& counters);

  /// At most one operation comes in a cycle, so with idle banks its reads can meet only one
  /// another.
  Reads read(const Operation& operation, Cycle now) {
    reads_ += operation.summary.general_reads;
    const uint64_t wanted = banks_.by_bank(operation.summary.reads_by_residue);
    return last_read_ < now && banks_.surely_fits(wanted) ? Reads{now, 0} : queue(operation, now);
  }

 private:
  /// The first cycle in which a bank has a port to spare, and how many of that cycle's are taken.
  struct Queue {
    Cycle cycle = 0;
    unsigned taken = 0;
  };

  Reads queue(const Operation& operation, Cycle now);
  /// Takes the bank's next free port, and returns its cycle.
  Cycle take_port(Row row, Cycle now);
  Cycle wait_when_alone(const Operation& operation) const;

  const Banks banks_;
  Cycle last_read_ = 0;  ///< Of the operations that queued.
  Counter reads_;
  Counter conflicts_;
  ArenaVector<Queue> queues_;  ///< By bank.
};

}  // namespace heddle
