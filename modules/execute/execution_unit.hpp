// A pipelined arithmetic unit of one scheduler: integer, fp32, fp16, fp64, special function or
// tensor.
//
// A warp occupies it for ceil(warp.width / lanes) cycles, whatever its mask, and a dependent
// operation can issue `latency` cycles after the unit accepted this one. An operation of cost k
// takes k times both. The tensor unit is instead occupied until it has done the multiply-adds, and
// its latency counts from the last of those cycles. Results leave in order.
#pragma once

#include "modules/base/port.hpp"
#include "modules/execute/pipes.hpp"
#include "modules/messages/in_flight.hpp"

namespace heddle {

class ExecutionUnit final : public Unit {
 public:
  /// `pipe` is one of those up to Pipe::tensor.
  ExecutionUnit(const sc_core::sc_module_name& module_name, const Site& site, Pipe pipe);

  void tick(Cycle now) override;
  void list_state(WorkingSet& set) const override { list_members(*this, set); }

  /// How `results` is to be connected: its slots are the pipeline's stages, and the operations that
  /// have been given a turn.
  LinkTiming output_timing() const;

  Input<InFlight> operations{"operations"};
  Output<InFlight> results{"results"};

 private:
  struct Cost {
    Cycle cycles;  ///< For which the lanes are taken.
    Cycle latency;
  };

  Cost cost_of(unsigned cost) const;

  const bool is_tensor_;
  const Cycle latency_;
  /// For an operation of cost 1. Only on the tensor unit can it be a fraction.
  const double occupancy_;
  const Cost unit_cost_ = cost_of(1);
  Cycle free_at_ = 0;

  PipeCounters counters_;
};

}  // namespace heddle
