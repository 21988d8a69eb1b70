// Memory without caches or contention between SMs, for teaching and for arithmetic by hand.
#pragma once

#include "arch/consistency/causal_memory.hpp"
#include "modules/base/port.hpp"
#include "modules/memory/common/packing.hpp"
#include "modules/memory/messages/line_request.hpp"
#include "modules/memory/messages/pending_access.hpp"
#include "modules/messages/code_line.hpp"

namespace heddle {

/// Starts one line, or one pass of a line, in each cycle, and answers after a fixed latency. So an
/// access of n lines takes n - 1 cycles more than an access of one. A packed access of one
/// line takes only a slot of its cycle.
class FlatMemory : public Unit {
 public:
  FlatMemory(const sc_core::sc_module_name& module_name, const Site& site, Cycle latency,
             DataSource source, CausalMemory& values)
      : Unit(module_name, site, Stage::cache),
        latency_(latency),
        source_(source),
        values_(values),
        port_(slots_per_cycle(config())) {}

  void tick(Cycle now) override;

  Input<LineRequest> requests{"requests"};
  Output<Completion> completions{"completions"};

 private:
  const Cycle latency_;
  const DataSource source_;
  CausalMemory& values_;
  SlottedPort port_;
};

/// Returns each instruction miss at once; the latency is in the links.
class FlatCodeMemory : public Unit {
 public:
  FlatCodeMemory(const sc_core::sc_module_name& module_name, const Site& site)
      : Unit(module_name, site, Stage::cache) {}

  void tick(Cycle now) override;

  Inputs<CodeLine> misses{"misses"};
  Outputs<CodeLine> fills{"fills"};
};

}  // namespace heddle
