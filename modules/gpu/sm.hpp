// A streaming multiprocessor: sub-cores around the units that they share, and their totals.
#pragma once

#include <list>
#include <memory>

#include "modules/barrier/barrier_unit.hpp"
#include "modules/dispatch/block_slots.hpp"
#include "modules/execute/warpgroup_unit.hpp"
#include "modules/gpu/sub_core.hpp"
#include "modules/gpu/timeline.hpp"
#include "modules/memory/common/memory_system.hpp"
#include "modules/shuffle/shuffle_unit.hpp"

namespace heddle {

class Sm final : public sc_core::sc_module, public InArena {
 public:
  using SubCores = std::list<SubCore, ArenaAllocator<SubCore>>;

  Sm(const sc_core::sc_module_name& module_name, const Site& site, unsigned number,
     MemorySystem& memory);

  SubCores& sub_cores() { return sub_cores_; }

  /// Its slots and resident warps since the counters were taken, before `now`. It must have had a
  /// block.
  Timeline::Sample totals(Cycle now);

  BlockSlots blocks;

 private:
  void add_sub_core(const Site& site);

  BarrierUnit barriers_;
  WarpgroupUnit warpgroups_;
  ArenaDeque<ShuffleUnit> shuffle_units_;
  std::unique_ptr<SharedUnit> fp64_;
  SubCores sub_cores_;
  std::unique_ptr<sc_core::sc_module> memory_;
};

}  // namespace heddle
