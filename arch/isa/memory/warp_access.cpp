#include "arch/isa/memory/warp_access.hpp"

#include <algorithm>

#include "arch/isa/memory/region.hpp"
#include "arch/state/block.hpp"
#include "arch/state/global_memory.hpp"
#include "arch/state/grid.hpp"

namespace heddle::isa {
namespace {

Region find_region(const Context& context, Space space, Direction direction) {
  if (space == Space::shared) return shared_region(context);
  Block& block = *context.warp->block;
  const Grid& grid = block.grid;
  const AddressMap map = AddressMap::of(grid.program.address_bits);
  const unsigned first = context.lanes.lowest();
  const bool is_flat = space == Space::generic || space == Space::global;
  const Address address = address_operand(context, first) & (is_flat ? map.mask : ~Word{0});

  Region region{.space = space == Space::generic ? map.space_of(address) : space};
  Address start = is_flat ? map.base(region.space) : 0;
  if (region.space == Space::shared) {
    region.data = block.shared.data();
    region.bytes = block.shared.size();
  } else if (region.space == Space::global) {
    const GlobalMemory::Allocation* allocation = grid.memory.find(address);
    if (allocation == nullptr) return region;
    region.data = allocation->data;
    region.bytes = allocation->bytes;
    region.address = start = allocation->base;
  } else if (region.space == Space::local) {
    region.bytes = uint64_t{1} << 24;  // Each thread's own end is checked later.
  } else if (direction == Direction::write) {
    return region;
  } else if (region.space == Space::constant) {
    region.address = grid.program.constant_base;
    region.data = grid.memory.data(region.address, grid.program.constant_bytes);
    region.bytes = grid.program.constant_bytes;
  } else {
    region.data = const_cast<std::byte*>(grid.launch.parameters.data());
    region.bytes = grid.launch.parameters.size();
  }

  if (is_flat && map.mask > ~Word{0}) {
    // Keep only the part that can be reached with the first lane's high word.
    const Address reach = address - context.source(0)[first];
    const Address from = std::max(start, reach);
    const Address to = std::min(start + region.bytes, reach + (Address{1} << 32));
    if (to <= from) return {};
    region.bytes = to - from;
    if (region.data != nullptr) region.data += from - start;
    region.address += from - start;
    region.high_mask = ~Word{0};
    start = from;
  }
  region.origin = static_cast<Word>(start - context.operation->offset);
  return region;
}

}  // namespace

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

WarpAccess::WarpAccess(const Context& context, Direction direction) {
  const AccessMode mode = AccessMode::of(context);
  if (mode.vectorize && resolve_together(context, mode, direction)) return;
  for (const unsigned lane : context.lanes) {
    scattered_[lane] =
        access(context, lane, mode.space, address_operand(context, lane), mode.bytes, direction);
  }
}

}  // namespace heddle::isa
