// Books reads at the banks. They are served oldest first, so no later one can change their cycles.
#pragma once

#include <heddle/arena.hpp>

#include "modules/register_file/banks.hpp"
#include "modules/register_file/booked/packed_counts.hpp"

namespace heddle {

class ReadPorts {
 public:
  struct Reads {
    Cycle done;        ///< The cycle of the last.
    Cycle head_start;  ///< See InFlight.

    bool waited_for_others(Cycle now) const { return done > now + head_start; }
  };

  ReadPorts(Banks& banks, unsigned issue_width)
      : banks_(banks),
        counts_(banks.count, banks.read_ports),
        last_read_(issue_width == 1 ? 0 : kNever),
        queues_(banks.count) {}

  /// If only one operation comes in a cycle, with idle banks its reads can meet only one another.
  Reads read(const Operation& operation, Cycle now) {
    const uint64_t wanted = counts_.by_bank(operation.summary.reads_by_residue);
    return last_read_ < now && counts_.surely_fits(wanted) ? Reads{now, 0} : queue(operation, now);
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

  Banks& banks_;
  const PackedCounts counts_;
  Cycle last_read_;  ///< Of the operations that queued. With dual issue kNever, so that all do.
  ArenaVector<Queue> queues_;  ///< By bank.
};

}  // namespace heddle
