// The reading side of one scheduler's register file.
//
// Each pipe has register_file.collectors operand collectors. An issued operation takes one, queues
// its reads at the banks, oldest first, and keeps the collector until its unit accepts it. With no
// conflict it is offered to the unit in its issue cycle. The reads of its own that share a bank are
// part of its latency, as they are in a measured chain; waiting for others' reads adds to it.
#pragma once

#include "modules/base/port.hpp"
#include "modules/messages/front_end.hpp"
#include "modules/messages/in_flight.hpp"
#include "modules/register_file/banks.hpp"

namespace heddle {

class OperandCollectors final : public Unit {
 public:
  OperandCollectors(const sc_core::sc_module_name& module_name, const Site& site);

  void tick(Cycle now) override;
  void list_state(WorkingSet& set) const override;

  /// How each link of `collected` is to be connected: its slots are the pipe's collectors.
  LinkTiming output_timing() const;

  /// The scheduler watches `collected`, and issues only to a pipe that has a free collector.
  Input<InFlight> issued{"issued"};
  /// A link for each pipe but Pipe::control, in the order of Pipe.
  Outputs<InFlight> collected{"collected"};
  Output<BankBacklog> backlog{"backlog"};

 private:
  void collect_slowly(InFlight message, Cycle now);
  /// Returns the cycle of the last read.
  Cycle queue_reads(const Operation& operation, Cycle now);
  Cycle wait_when_alone(const Operation& operation) const;

  BankPorts banks_;
  Cycle last_read_ = 0;  ///< Of the operations that queued at the banks.

  Counter reads_{counters(), "register_file.reads", "registers",
                 "32-bit registers read, each for a whole warp"};
  Counter conflicts_{counters(), "register_file.bank_conflicts", "registers",
                     "Reads that had to wait for their bank"};
};

}  // namespace heddle
