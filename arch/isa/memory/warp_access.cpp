#include "arch/isa/memory/warp_access.hpp"

#include <algorithm>
#include <cstring>

#include "arch/isa/memory/port.hpp"
#include "arch/isa/memory/region.hpp"
#include "arch/state/block.hpp"
#include "arch/state/global_memory.hpp"
#include "arch/state/grid_share.hpp"

namespace heddle::isa {

HEDDLE_VECTOR_TARGET bool WarpAccess::resolve_together(const Context& context, AccessMode mode,
                                                       Direction direction) {
  const Region region = find_region(context, mode.space, direction);
  if (context.lanes == kUsualLanes) return resolve_in(region, context, kUsualLanes, mode.bytes);
  return resolve_in(region, context, context.lanes, mode.bytes);
}

HEDDLE_VECTOR_TARGET inline bool WarpAccess::resolve_in(const Region& region,
                                                        const Context& context, LaneMask lanes,
                                                        unsigned bytes) {
  const Placement placement = place_lanes(context, lanes, region, bytes, offsets_.data());
  if (!placement.is_valid) return false;
  if (region.space != Space::local) {
    base_ = region.data;
    contiguous_ = placement.is_contiguous;
  } else if (!resolve_local(context, region.address, bytes)) {
    return false;
  }
  if (context.footprint != nullptr) {
    note_in_footprint(*context.footprint, lanes, region, bytes, placement, offsets_.data());
  }
  return true;
}

[[gnu::noinline]] bool WarpAccess::resolve_local(const Context& context, Address region_address,
                                                 unsigned bytes) {
  LocalMemory& local = context.warp->block->local;
  for (const unsigned lane : context.lanes) {
    const std::span<std::byte> memory = local.of(context.first_thread + lane);
    const Address address = region_address + offsets_[lane];
    if (address + bytes > memory.size()) return false;
    scattered_[lane] = memory.data() + address;
  }
  return true;
}

WarpAccess::WarpAccess(const Context& context, Direction direction) : lanes_(context.lanes) {
  if (context.places != nullptr) {
    for (const unsigned lane : lanes_) scattered_[lane] = context.places[lane];
    return;
  }
  const AccessMode mode = AccessMode::of(context);
  if (!mode.vectorize || !resolve_together(context, mode, direction)) {
    resolve_each(context, mode, direction);
  }
  if (context.footprint == nullptr || context.footprint->global.none()) return;
  if (MemoryPort* port = context.warp->block->share->port) go_through(*port, context);
}

WarpAccess::WarpAccess(const Context& context, Direction direction, const LaneAddresses& given)
    : lanes_(given.lanes) {
  if (lanes_.none()) return;
  const Address first = given.addresses[lanes_.lowest()];
  const GlobalMemory::Allocation* home = context.warp->grid->memory.find(first);
  const uint64_t room = home != nullptr ? home->bytes & -uint64_t{given.bytes} : 0;
  Address varying_bits = 0;
  for (const unsigned lane : lanes_) {
    const Address address = given.addresses[lane];
    varying_bits |= address ^ first;
    if (room != 0 && address - home->base < room &&
        ((address | home->base) & (given.bytes - 1)) == 0) {
      scattered_[lane] = home->data + (address - home->base);
    } else {
      resolve_lane(context, lane, {Space::global, address}, given.bytes, direction);
    }
  }
  if (context.footprint == nullptr) return;
  Footprint& footprint = *context.footprint;
  footprint.global = lanes_;
  footprint.bytes = given.bytes;
  footprint.varying_bits = varying_bits;
  for (const unsigned lane : lanes_) footprint.addresses[lane] = given.addresses[lane];
  if (MemoryPort* port = context.warp->block->share->port)
    go_through(*port, context, given.reads_at_issue);
}

void WarpAccess::resolve_each(const Context& context, AccessMode mode, Direction direction) {
  for (const unsigned lane : lanes_) {
    resolve_lane(context, lane, locate(context, mode.space, address_operand(context, lane)),
                 mode.bytes, direction);
  }
}

inline void WarpAccess::resolve_lane(const Context& context, unsigned lane, Location at,
                                     unsigned bytes, Direction direction) {
  scattered_[lane] = translate(context, lane, at, bytes, direction);
  record(context, lane, at, bytes);
  if (!is_scratch(scattered_[lane])) return;
  std::memcpy(&copies_[lane * bytes], scattered_[lane], bytes);
  redirect(LaneMask::only(lane), bytes);
  if (at.space == Space::global) forgiven_ |= LaneMask::only(lane);
}

void WarpAccess::go_through(MemoryPort& port, const Context& context, bool reads_at_issue) {
  const Operation& op = *context.operation;
  const LaneMask reached = context.footprint->global - forgiven_;
  if (port.is_transparent) [[unlikely]] {
    port.look(context, reached);
    return;
  }
  if (op.access == AccessKind::store) {
    posts_to_ = &port;
    return redirect(reached, context.footprint->bytes);
  }
  if (forgiven_.any()) read_through(port, context, forgiven_);
  auto sight = op.is_atomic() ? MemoryPort::Sight::at_l2 : port.look(context, reached);
  if (reads_at_issue) sight = std::min(sight, MemoryPort::Sight::amended);
  if (sight == MemoryPort::Sight::amended) read_through(port, context, reached);
  if (sight != MemoryPort::Sight::at_l2 || reached.none()) return;
  port.send(context, reached);
  lanes_ -= reached;
}

void WarpAccess::read_through(MemoryPort& port, const Context& context, LaneMask lanes) {
  const Footprint& footprint = *context.footprint;
  const unsigned bytes = footprint.bytes;
  redirect(lanes, bytes);
  for (const unsigned lane : lanes) {
    const unsigned count = contiguous_ ? lanes.count() : 1;
    port.read(context, footprint.addresses[lane], {&copies_[lane * bytes], count * bytes});
    if (contiguous_) break;
  }
}

void WarpAccess::redirect(LaneMask lanes, unsigned bytes) {
  if (base_ == nullptr) {
    for (const unsigned lane : lanes) scattered_[lane] = &copies_[lane * bytes];
    return;
  }
  base_ = copies_.data();
  for (Word lane = 0; lane < kMaxLanes; ++lane) offsets_[lane] = lane * bytes;
}

void WarpAccess::post(const Context& context, uint32_t kept) const {
  if (posts_to_ == nullptr) return;
  posts_to_->store(context, context.footprint->global - forgiven_, copies_.data(), kept);
}

}  // namespace heddle::isa
