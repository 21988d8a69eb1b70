// Gathers the parts of each access, and returns the access to its scheduler in the cycle in which
// the last part arrives, marked with the farthest place that served one.
#pragma once

#include "modules/base/port.hpp"
#include "modules/memory/messages/pending_access.hpp"

namespace heddle {

class ResultCollector : public Unit {
 public:
  ResultCollector(const sc_core::sc_module_name& module_name, const Site& site,
                  PendingAccesses& pending)
      : Unit(module_name, site, Stage::result), pending_(pending) {}

  void tick(Cycle now) override;

  /// A link keeps its order, so each path with a latency of its own has one.
  Inputs<Completion> completions{"completions"};
  Outputs<InFlight> results{"results"};  ///< One link for each scheduler.

 private:
  static constexpr Cycle kBinCycles = 32;

  void collect(const Completion& completion, Cycle now);

  PendingAccesses& pending_;

  Counter loads_{counters(), "global_memory.loads", "requests", "Warp-wide global loads completed"};
  Counter load_cycles_{counters(), "global_memory.load_cycles", "cycles",
                       "The latencies of those loads, summed"};
  Histogram latencies_{counters(), "global_memory.latency", 64, "requests",
                       "Global loads by their latency from the load/store unit on: bin i is from "
                       "32 i cycles"};
};

}  // namespace heddle
