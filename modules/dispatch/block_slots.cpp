#include "modules/dispatch/block_slots.hpp"

#include <algorithm>

#include "arch/execution/rendezvous.hpp"
#include "arch/execution/warp_stack.hpp"
#include "arch/program/widths.hpp"
#include "modules/base/warp_directory.hpp"
#include "modules/messages/kernel.hpp"
#include "modules/messages/machine.hpp"
#include "support/policy_host.hpp"

namespace heddle {
namespace {

const Metric kAchievedOccupancy{
    "achieved_occupancy", "fraction", "Of the warp slots of busy SMs, those that held a warp",
    "sm.warp_cycles",
    [](const Statistics& s) { return s.ratio("sm.warp_cycles", "sm.warp_slot_cycles"); }};

}  // namespace

BlockSlots::BlockSlots(const sc_core::sc_module_name& module_name, const Site& site,
                       unsigned sm_number, MemoryPort* port)
    : Unit(module_name, site, Stage::result),
      sm_number_(sm_number),
      warp_capacity_(ceil_div(config()[kMaxThreadsPerSm], config()[kWarpWidth])),
      port_(port),
      policies_(site.policies) {
  policies_.set_sm(sm_number);
  site.warps.keep([this](unsigned scheduler, unsigned warp, const Operation* at) {
    return identify(WarpPlace::sm_slot(scheduler, warp, starts.count()), at);
  });
}

BlockSlots::~BlockSlots() = default;

GridShare* BlockSlots::share() const { return kernel_ ? &kernel_->share : nullptr; }

void BlockSlots::unload() {
  if (kernel_) kernel_->share.grid.profile += kernel_->share.profile;
  slots_.clear();
  kernel_.reset();
}

void BlockSlots::tick(Cycle now) {
  count_up_to(now);
  finishes.for_each_ready(now, [&](unsigned /*scheduler*/, Link<WarpDone>& link) {
    while (link.ready(now)) finish_warp(link.pop(now), now);
  });
  while (assignments->ready(now)) {
    const BlockAssignment block = assignments->pop(now);
    if (!kernel_) load(*block.kernel, now);
    start_block(block.number, now);
  }
}

void BlockSlots::load(const ActiveKernel& kernel, Cycle now) {
  kernel_ = std::make_unique<ResidentKernel>(kernel, port_);
  slots_.resize(kernel.blocks_per_sm);
  for (unsigned i = 0; i < kernels.count(); ++i) kernels[i].push(now, {kernel.carved_bytes});
}

void BlockSlots::start_block(uint64_t number, Cycle now) {
  const unsigned warps = kernel_->share.grid.warps_per_block;
  const auto slot =
      std::find_if(slots_.begin(), slots_.end(), [](const Slot& s) { return s.warps_left == 0; });
  if (!slot->running) slot->running = std::make_unique<RunningBlock>(kernel_->share);
  slot->running->start(number, sm_number_);
  slot->warps_left = warps;
  resident_warps_ += warps;

  const Residence block{slot->running.get(), kernel_.get(),
                        static_cast<uint16_t>((slot - slots_.begin()) * warps)};
  for (Warp& warp : slot->running->block.warps) {
    const WarpPlace place(block.first_slot + warp.index, starts.count());
    starts[place.scheduler].push(now, {&warp, block, place.warp});
    if (policies_.hears<event::WarpStart>()) [[unlikely]] {
      policies_.publish(event::WarpStart{identify(block.first_slot + warp.index, nullptr), now});
    }
  }
}

Requester BlockSlots::identify(unsigned sm_slot, const Operation* at) const {
  const unsigned warps = kernel_->share.grid.warps_per_block;
  return requester_of(slots_[sm_slot / warps].running->block.warps[sm_slot % warps], sm_slot,
                      at != nullptr ? kernel_->code.pc_of(*at) : kNoPc);
}

void BlockSlots::finish_warp(const WarpDone& done, Cycle now) {
  const Residence& block = done.block;
  if (policies_.hears<event::WarpExit>()) [[unlikely]] {
    policies_.publish(
        event::WarpExit{identify(block.first_slot + done.state->index, nullptr), now});
  }
  --resident_warps_;
  if (--slots_[block.first_slot / kernel_->share.grid.warps_per_block].warps_left == 0)
    completions->push(now, {});
}

void BlockSlots::count_up_to(Cycle now) {
  warp_cycles_ += (now - counted_) * resident_warps_;
  if (resident_warps_ != 0) slot_cycles_ += (now - counted_) * warp_capacity_;
  counted_ = now;
}

void BlockSlots::list_resident(std::vector<const RunningBlock*>& blocks) const {
  for (const Slot& slot : slots_) {
    // A block that came in the last cycle has no warp that could run yet.
    if (slot.warps_left == 0 ||
        !std::ranges::all_of(slot.running->block.warps, &Warp::reconvergence))
      continue;
    blocks.push_back(slot.running.get());
  }
}

}  // namespace heddle
