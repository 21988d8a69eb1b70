// The pipelined arithmetic units of one scheduler: integer, fp32, fp16, fp64, special function,
// tensor and uniform.
//
// A warp occupies a unit for ceil(warp.width / lanes) cycles, whatever its mask, and a dependent
// operation can issue `latency` cycles after the unit accepted this one. An operation of cost k
// takes k times both. The tensor unit is instead occupied until it has done the multiply-adds, and
// its latency counts from the last of those cycles.
#pragma once

#include <array>

#include "modules/base/call.hpp"
#include "modules/execute/pipes.hpp"
#include "modules/messages/back_end.hpp"

namespace heddle {

class ExecutionUnits final : public Arithmetic, public CalledUnit {
 public:
  ExecutionUnits(const sc_core::sc_module_name& module_name, const Site& site);

  bool serves(Pipe pipe) const override;
  Turn next_turn(const Operation& operation, Cycle offered) const override;
  Turn accept(const Operation& operation, Cycle offered) override;
  Turn accept_product(const Operation& product, Cycle offered) override;
  void hold(Pipe pipe, Cycle cycles) override { unit_of(pipe).free_at += cycles; }

 private:
  struct Cost {
    Cycle cycles;  ///< For which the lanes are taken.
    Cycle latency;
  };

  struct Pipeline {
    Pipeline(Pipe pipe, const Site& site);

    Cost cost_of(unsigned cost) const;
    Cost cost_of(const Operation& operation) const {
      if (operation.cost == 1) [[likely]] {
        return unit_cost;
      }
      return cost_of(operation.cost);
    }
    Turn turn(Cost cost, Cycle offered) const {
      return {offered > free_at ? offered : free_at, cost.latency};
    }

    const bool is_tensor;
    const Cycle latency;
    /// For an operation of cost 1. Only on the tensor unit can it be a fraction.
    const double occupancy;
    const Cost unit_cost = cost_of(1);
    Cycle free_at = 0;
    PipeCounters counters;
  };

  Pipeline& unit_of(Pipe pipe) { return units_[index_of(pipe)]; }
  const Pipeline& unit_of(Pipe pipe) const { return units_[index_of(pipe)]; }

  const bool shares_fp64_;
  const double product_occupancy_;
  std::array<Pipeline, kArithmeticPipes.size()> units_;
};

}  // namespace heddle
