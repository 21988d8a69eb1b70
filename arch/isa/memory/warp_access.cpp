#include "arch/isa/memory/warp_access.hpp"

#include <algorithm>
#include <cstring>

#include "arch/isa/lane_group.hpp"
#include "arch/state/block.hpp"
#include "arch/state/global_memory.hpp"
#include "arch/state/grid.hpp"

namespace heddle::isa {
namespace {

/// The memory that the first lane reaches, in terms that the other lanes can be checked against
/// with 32-bit arithmetic: a lane lies `low word - origin` bytes into it.
struct Region {
  Space space = Space::global;
  std::byte* data = nullptr;
  uint64_t bytes = 0;
  Address address = 0;  ///< Of `data`, as a footprint counts.
  Word origin = 0;
  Word high_mask = 0;  ///< The bits of the high word in which all lanes must agree.
};

Region find_region(const Context& context, Space space, Direction direction) {
  Block& block = *context.warp->block;
  if (space == Space::shared) {
    return {.space = space,
            .data = block.shared.data(),
            .bytes = block.shared.size(),
            .origin = Word{0} - static_cast<Word>(context.operation->offset)};
  }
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

void note_in_footprint(Footprint& footprint, const Context& context, const Region& region,
                       const Word* offsets) {
  lanes_in(footprint, region.space) |= context.lanes;
  const size_t end = std::bit_width(context.lanes.bits());
  for (size_t group = 0; group < end; group += kLaneGroup) {
    for (size_t i = 0; i < kLaneGroup; ++i) {
      footprint.addresses[group + i] = region.address + offsets[group + i];
    }
  }
}

}  // namespace

HEDDLE_VECTOR_TARGET bool WarpAccess::resolve_together(const Context& context, AccessMode mode,
                                                       Direction direction) {
  const Region region = find_region(context, mode.space, direction);
  if (region.bytes < mode.bytes) return false;
  const Word* low = context.source(0);
  const Word* high = context.source(1);
  const unsigned first = context.lanes.lowest();
  const auto last_offset = static_cast<Word>(region.bytes - mode.bytes);
  const Word first_offset = low[first] - region.origin;
  const auto skew = static_cast<Word>(region.address);

  const Words index = {0, 1, 2, 3, 4, 5, 6, 7};
  const Words lane_bit = {1, 2, 4, 8, 16, 32, 64, 128};
  Words in_order = first_offset + (index - first) * mode.bytes;
  Words farthest = {};
  Words other_high = {};
  Words out_of_order = {};
  Words varying = {};
  size_t at = 0;
  for (uint64_t rest = context.lanes.bits(); rest != 0; rest >>= kLaneGroup, at += kLaneGroup) {
    const Words enabled = Words((static_cast<Word>(rest) & lane_bit) == lane_bit);
    const Words offset =
        (((load_words(low + at) - region.origin) ^ first_offset) & enabled) ^ first_offset;
    farthest = offset > farthest ? offset : farthest;
    other_high |= enabled & (load_words(high + at) ^ high[first]);
    out_of_order |= enabled & (offset ^ in_order);
    varying |= (offset + skew) ^ (first_offset + skew);
    in_order += kLaneGroup * mode.bytes;
    std::memcpy(&offsets_[at], &offset, sizeof offset);
  }
  const Word varying_bits = or_of(varying);
  const bool is_aligned = ((varying_bits | (first_offset + skew)) & (mode.bytes - 1U)) == 0;
  if (!is_aligned || any_of(Words(farthest > last_offset) | (other_high & region.high_mask))) {
    return false;
  }

  const bool in_sequence =
      !any_of(out_of_order) && context.lanes == LaneMask::first(context.lanes.count()) << first;
  if (region.space != Space::local) {
    base_ = region.data;
    contiguous_ = in_sequence;
  } else if (!resolve_local(context, region.address, mode.bytes)) {
    return false;
  }
  if (Footprint* footprint = context.footprint) {
    footprint->forget_shortcuts();
    if (footprint->accessed().none()) {
      footprint->is_contiguous = in_sequence;
      const bool carries = last_offset > ~skew;
      if (!carries) footprint->varying_bits = varying_bits;
    }
    footprint->bytes = mode.bytes;
    note_in_footprint(*footprint, context, region, offsets_.data());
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
