#include "arch/isa/memory/warp_access.hpp"

#include <algorithm>
#include <cstring>

#include "arch/isa/lanewise.hpp"
#include "arch/state/block.hpp"
#include "arch/state/global_memory.hpp"
#include "arch/state/grid.hpp"

namespace heddle::isa {
namespace {

using Words = Word __attribute__((vector_size(kLaneGroup * sizeof(Word))));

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
  if (region.bytes < mode.bytes) return false;
  const Word* low = context.source(0);
  const Word* high = context.source(1);
  const unsigned first = context.lanes.lowest();
  const auto last_offset = static_cast<Word>(region.bytes - mode.bytes);
  const auto skew = static_cast<Word>(region.address);

  alignas(Words) std::array<Word, kMaxLanes> offsets;
  const Words index = {0, 1, 2, 3, 4, 5, 6, 7};
  Words in_order = low[first] + (index - first) * mode.bytes;
  Words bad = {};
  Words out_of_order = {};
  size_t end = 0;
  for (uint64_t rest = context.lanes.bits(); rest != 0; rest >>= kLaneGroup, end += kLaneGroup) {
    Words lows;
    Words highs;
    std::memcpy(&lows, low + end, sizeof lows);
    std::memcpy(&highs, high + end, sizeof highs);
    const Words enabled = -(static_cast<Word>(rest) >> index & 1);
    const Words offset = lows - region.origin;
    bad |= enabled & (((highs ^ high[first]) & region.high_mask) |
                      ((offset + skew) & (mode.bytes - 1U)) | Words(offset > last_offset));
    out_of_order |= enabled & (lows ^ in_order);
    in_order += kLaneGroup * mode.bytes;
    const Words kept = offset & enabled;
    std::memcpy(&offsets[end], &kept, sizeof kept);
  }
  const Words verdict = (Words(bad != 0) & 1) | (Words(out_of_order != 0) & 2);
  Word summary = 0;
  for (unsigned i = 0; i < kLaneGroup; ++i) summary |= verdict[i];
  if ((summary & 1) != 0) return false;

  if (region.space == Space::local) {
    LocalMemory& local = context.warp->block->local;
    for (const unsigned lane : context.lanes) {
      const std::span<std::byte> memory = local.of(context.first_thread + lane);
      const Address address = region.address + offsets[lane];
      if (address + mode.bytes > memory.size()) return false;
      data_[lane] = memory.data() + address;
    }
  } else {
    for (size_t group = 0; group < end; group += kLaneGroup) {
      for (size_t i = 0; i < kLaneGroup; ++i) data_[group + i] = region.data + offsets[group + i];
    }
    contiguous_ = summary == 0 && context.lanes == LaneMask::first(context.lanes.count()) << first;
  }
  if (Footprint* footprint = context.footprint) {
    lanes_in(*footprint, region.space) |= context.lanes;
    footprint->bytes = mode.bytes;
    for (size_t group = 0; group < end; group += kLaneGroup) {
      for (size_t i = 0; i < kLaneGroup; ++i) {
        footprint->addresses[group + i] = region.address + offsets[group + i];
      }
    }
  }
  return true;
}

WarpAccess::WarpAccess(const Context& context, Direction direction) {
  const AccessMode mode = AccessMode::of(context);
  if (mode.vectorize && resolve_together(context, mode, direction)) return;
  for (const unsigned lane : context.lanes) {
    data_[lane] =
        access(context, lane, mode.space, address_operand(context, lane), mode.bytes, direction);
  }
}

}  // namespace heddle::isa
