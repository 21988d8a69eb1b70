// Checks a whole warp's addresses against one piece of memory at once. It is all inline, so that a
// caller that knows the lanes or the space gets the much shorter code for those.
#pragma once

#include <bit>
#include <cstddef>

#include "arch/isa/lane_group.hpp"
#include "arch/isa/memory/access.hpp"
#include "arch/state/address_map.hpp"
#include "arch/state/block.hpp"
#include "arch/state/global_memory.hpp"
#include "arch/state/grid.hpp"

namespace heddle::isa {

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

inline Region shared_region(const Context& context) {
  const std::span<std::byte> shared = context.warp->block->shared;
  return {.space = Space::shared,
          .data = shared.data(),
          .bytes = shared.size(),
          .origin = Word{0} - static_cast<Word>(context.operation->offset)};
}

/// Where the first lane reaches. It is empty if that is nowhere.
inline Region find_region(const Context& context, Space space, Direction direction) {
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

struct Placement {
  bool is_valid = false;  ///< Every lane is aligned and in the region.
  bool is_contiguous = false;
  Address varying_bits = ~Address{0};
};

/// Fills in `offsets` for whole groups of lanes. An idle lane gets that of the first enabled one.
HEDDLE_VECTOR_TARGET inline Placement place_lanes(const Context& context, LaneMask lanes,
                                                  const Region& region, unsigned bytes,
                                                  Word* offsets) {
  if (region.bytes < bytes) return {};
  const Word* low = context.source(0);
  const Word* high = context.source(1);
  const unsigned first = lanes.lowest();
  const auto last_offset = static_cast<Word>(region.bytes - bytes);
  const Word first_offset = low[first] - region.origin;
  const auto skew = static_cast<Word>(region.address);

  const Words index = {0, 1, 2, 3, 4, 5, 6, 7};
  const Words lane_bit = {1, 2, 4, 8, 16, 32, 64, 128};
  Words in_order = first_offset + (index - first) * bytes;
  Words farthest = {};
  Words other_high = {};
  Words out_of_order = {};
  Words varying = {};
  const size_t end = std::bit_width(lanes.bits());
#pragma GCC unroll 4
  for (size_t at = 0; at < end; at += kLaneGroup) {
    const auto group = static_cast<Word>(lanes.bits() >> at);
    const Words enabled = Words((group & lane_bit) == lane_bit);
    const Words offset =
        (((load_words(low + at) - region.origin) ^ first_offset) & enabled) ^ first_offset;
    farthest = offset > farthest ? offset : farthest;
    other_high |= enabled & (load_words(high + at) ^ high[first]);
    out_of_order |= enabled & (offset ^ in_order);
    varying |= (offset + skew) ^ (first_offset + skew);
    in_order += kLaneGroup * bytes;
    store_words(offsets + at, offset);
  }
  const Words misaligned = (varying | (first_offset + skew)) & (bytes - 1);
  const bool carries = last_offset > ~skew;
  return {!any_of(Words(farthest > last_offset) | (other_high & region.high_mask) | misaligned),
          !any_of(out_of_order) && lanes == LaneMask::first(lanes.count()) << first,
          carries ? ~Address{0} : or_of(varying)};
}

HEDDLE_VECTOR_TARGET inline void note_in_footprint(Footprint& footprint, LaneMask lanes,
                                                   const Region& region, unsigned bytes,
                                                   const Placement& placement,
                                                   const Word* offsets) {
  footprint.forget_shortcuts();
  if (footprint.accessed().none()) {
    footprint.is_contiguous = placement.is_contiguous;
    footprint.varying_bits = placement.varying_bits;
  }
  footprint.bytes = bytes;
  lanes_in(footprint, region.space) |= lanes;
  const size_t end = std::bit_width(lanes.bits());
#pragma GCC unroll 4
  for (size_t group = 0; group < end; group += kLaneGroup) {
    for (size_t i = 0; i < kLaneGroup; ++i) {
      footprint.addresses[group + i] = region.address + offsets[group + i];
    }
  }
}

}  // namespace heddle::isa
