#include "modules/dispatch/block_slots.hpp"

#include <algorithm>

#include "arch/execution/rendezvous.hpp"
#include "arch/program/widths.hpp"
#include "arch/state/grid.hpp"
#include "modules/messages/machine.hpp"

namespace heddle {
namespace {

const Metric kAchievedOccupancy{
    "achieved_occupancy", "fraction", "Of the warp slots of busy SMs, those that held a warp",
    "sm.warp_cycles",
    [](const Statistics& s) { return s.ratio("sm.warp_cycles", "sm.warp_slot_cycles"); }};

}  // namespace

BlockSlots::BlockSlots(const sc_core::sc_module_name& module_name, const Site& site,
                       unsigned sm_number)
    : Unit(module_name, site, Stage::result),
      sm_number_(sm_number),
      warp_capacity_(ceil_div(config()[kMaxThreadsPerSm], config()[kWarpWidth])) {}

BlockSlots::~BlockSlots() = default;

void BlockSlots::begin_launch(const ActiveKernel& kernel, Cycle now) {
  grid_ = &kernel.grid;
  slots_.resize(kernel.blocks_per_sm);
  counted_ = now;
}

void BlockSlots::end_launch(Cycle now) {
  count_up_to(now);
  slots_.clear();
}

void BlockSlots::list_state(WorkingSet& set) const {
  list_members(*this, set);
  set.add_elements(slots_);
  for (const Slot& slot : slots_) {
    if (slot.warps_left == 0) continue;
    set.add_object(slot.running->block);
    slot.running->rendezvous.list_state(set);
  }
}

void BlockSlots::tick(Cycle now) {
  count_up_to(now);
  finishes.for_each_ready(now, [&](unsigned /*scheduler*/, Link<WarpDone>& link) {
    while (link.ready(now)) finish_warp(link.pop(now).block, now);
  });
  while (assignments->ready(now)) start_block(assignments->pop(now).number, now);
}

void BlockSlots::start_block(uint64_t number, Cycle now) {
  const auto slot =
      std::find_if(slots_.begin(), slots_.end(), [](const Slot& s) { return s.warps_left == 0; });
  if (!slot->running) slot->running = std::make_unique<RunningBlock>(*grid_);
  slot->running->start(number, sm_number_);
  slot->warps_left = grid_->warps_per_block;
  resident_warps_ += grid_->warps_per_block;

  const Residence block{slot->running.get(),
                        static_cast<uint16_t>((slot - slots_.begin()) * grid_->warps_per_block)};
  for (Warp& warp : slot->running->block.warps) {
    const WarpPlace place(block.first_slot + warp.index, starts.count());
    starts[place.scheduler].push(now, {&warp, block, place.warp});
  }
}

void BlockSlots::finish_warp(Residence block, Cycle now) {
  --resident_warps_;
  if (--slots_[block.first_slot / grid_->warps_per_block].warps_left == 0)
    completions->push(now, {});
}

void BlockSlots::count_up_to(Cycle now) {
  warp_cycles_ += (now - counted_) * resident_warps_;
  if (resident_warps_ != 0) slot_cycles_ += (now - counted_) * warp_capacity_;
  counted_ = now;
}

void BlockSlots::list_resident(std::vector<const RunningBlock*>& blocks) const {
  for (const Slot& slot : slots_) {
    if (slot.warps_left != 0) blocks.push_back(slot.running.get());
  }
}

}  // namespace heddle
