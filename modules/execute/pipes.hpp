// The parameters and counters of the arithmetic pipes, whichever kind of unit serves them.
#pragma once

#include "arch/program/operation.hpp"
#include "support/config.hpp"
#include "support/counter.hpp"

namespace heddle {

/// The parameters of a pipe up to Pipe::tensor. Its lanes are one scheduler's.
Cycle latency_of(Pipe pipe, const Config& config);
double lanes_of(Pipe pipe, const Config& config);

struct PipeCounters {
  PipeCounters(CounterSet& counters, Pipe pipe);

  Counter operations;
  Counter busy;
};

}  // namespace heddle
