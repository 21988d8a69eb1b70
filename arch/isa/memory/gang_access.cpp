#include "arch/isa/memory/gang_access.hpp"

#include <algorithm>
#include <optional>

#include "arch/isa/memory/operands.hpp"
#include "arch/isa/memory/port.hpp"
#include "arch/isa/memory/region.hpp"
#include "arch/isa/memory/warp_access.hpp"
#include "arch/state/grid_share.hpp"
#include "arch/state/touches.hpp"
#include "support/prefetch.hpp"

namespace heddle::isa {
namespace {

constexpr size_t kGroups = kUsualWidth / kLaneGroup;

/// Where in a region the lanes of a warp lie.
struct Runs {
  std::array<Word, kGroups> offsets;  ///< Of each group's first lane.
  Word step;                          ///< To the next lane of a group: 0, or the bytes of one.
};

/// The rows of the context's warp, and so of any that lies `distance` words further on.
class MovingRow {
 public:
  MovingRow() = default;
  MovingRow(const Context& context, unsigned index)
      : row_(context.row(context.operation->rows[index])),
        follows_warp_(follows_warp(context.operation->rows[index])) {}

  Word* at(ptrdiff_t distance) const { return row_ + (distance & follows_warp_); }

 private:
  Word* row_;
  ptrdiff_t follows_warp_;
};

/// Whether the lanes form runs, aligned and within the region.
template <unsigned kBytes>
HEDDLE_VECTOR_TARGET inline bool find_runs(const Region& region, const Word* low, Runs& runs) {
  runs.step = low[1] == low[0] ? 0 : kBytes;
  const Words steps = runs.step == 0 ? Words{} : Words{0, 1, 2, 3, 4, 5, 6, 7} * kBytes;
  Words astray = {};
  Word farthest = 0;
  Word bits = 0;
#pragma GCC unroll 4
  for (size_t group = 0; group < kGroups; ++group) {
    const Word* lanes = low + group * kLaneGroup;
    astray |= (load_words(lanes) - lanes[0]) ^ steps;
    runs.offsets[group] = lanes[0] - region.origin;
    farthest = std::max(farthest, runs.offsets[group]);
    bits |= runs.offsets[group];
  }
  return !any_of(astray) && bits % kBytes == 0 &&
         uint64_t{farthest} + (kLaneGroup - 1) * runs.step + kBytes <= region.bytes;
}

HEDDLE_VECTOR_TARGET inline bool all_are(Word word, const Word* row) {
  Words others = {};
#pragma GCC unroll 4
  for (size_t lane = 0; lane < kUsualWidth; lane += kLaneGroup)
    others |= load_words(row + lane) ^ word;
  return !any_of(others);
}

/// Tells the port and the list of touches. Returns false if the port wants the general way.
inline bool pass_on(const Context& context, Address base, const Runs& runs, unsigned bytes) {
  const Word length = (kLaneGroup - 1) * runs.step + bytes;
  std::array<ByteRange, kGroups> ranges{{{base + runs.offsets[0], length}}};
  size_t count = 1;
#pragma GCC unroll 4
  for (size_t group = 1; group < kGroups; ++group) {
    const Word advance = runs.offsets[group] - runs.offsets[group - 1];
    if (advance == length) {
      ranges[count - 1].bytes += length;
    } else if (advance != 0 || runs.step != 0) {
      ranges[count++] = {base + runs.offsets[group], length};
    }
  }
  const Block& block = *context.warp->block;
  const GridShare& share = *block.share;
  const std::span<const ByteRange> all(ranges.data(), count);
  if (share.port != nullptr && !share.port->lets_pass(*context.operation, all)) return false;
  if (share.touches != nullptr) share.touches->add(*context.operation, all, block.sm);
  return true;
}

/// Between memory and the rows, for the group that starts at `lane`.
template <unsigned kWords, Direction kDirection>
HEDDLE_VECTOR_TARGET inline void move_group(std::byte* place, Word step,
                                            const std::array<Word*, kWords>& rows, size_t lane) {
  constexpr bool kLoads = kDirection == Direction::read;
  if (kLoads && step == 0) {
#pragma GCC unroll 4
    for (size_t word = 0; word < kWords; ++word) {
      Word value;
      std::memcpy(&value, place + word * sizeof value, sizeof value);
      store_words(rows[word] + lane, Words{} + value);
    }
  } else if (kWords == 1 && step != 0) {
    kLoads ? store_words(rows[0] + lane, load_words(place))
           : store_words(place, load_words(rows[0] + lane));
  } else {
    for (size_t i = 0; i < kLaneGroup; ++i) {
      unrolled<kWords>([&](size_t word) {
        void* in_row = rows[word] + lane + i;
        void* in_memory = place + i * step + word * sizeof(Word);
        std::memcpy(kLoads ? in_row : in_memory, kLoads ? in_memory : in_row, sizeof(Word));
      });
    }
  }
}

template <unsigned kWords, Direction kDirection>
HEDDLE_VECTOR_TARGET size_t access_words(Context& context, std::span<const GangMember> gang) {
  constexpr unsigned kBytes = kWords * sizeof(Word);
  context.use_registers(gang.front().registers);
  context.lanes = kUsualLanes;
  const Region region = find_region(context, AccessMode::of(context).space, kDirection);
  if (region.data == nullptr || region.address % kBytes != 0) return 0;
  const GridShare& share = *context.warp->block->share;
  const bool is_global = region.space == Space::global;
  const bool is_watched = is_global && (share.port != nullptr || share.touches != nullptr);

  const MovingRow low(context, 0);
  const MovingRow high(context, 1);
  const Word high_word = *high.at(0);
  std::array<MovingRow, kWords> values;
  const unsigned first_value =
      kDirection == Direction::read ? context.operation->source_count : kFirstValueRow;
  unrolled<kWords>(
      [&](size_t word) { values[word] = {context, static_cast<unsigned>(first_value + word)}; });

  size_t served = 0;
  for (; served < gang.size(); ++served) {
    if (gang[served].lanes.none()) continue;
    const ptrdiff_t distance = gang[served].registers - gang.front().registers;
    Runs runs;
    if (gang[served].lanes != kUsualLanes || !find_runs<kBytes>(region, low.at(distance), runs) ||
        (region.high_mask != 0 && !all_are(high_word, high.at(distance))) ||
        (is_watched && !pass_on(context, region.address, runs, kBytes))) {
      break;
    }
    // The next block, or the next trip of a loop, mostly reads on from here.
    if (is_global)
      prefetch(std::bit_cast<uintptr_t>(region.data) + runs.offsets.back() + kLineBytes);
    std::array<Word*, kWords> rows;
    unrolled<kWords>([&](size_t word) { rows[word] = values[word].at(distance); });
#pragma GCC unroll 4
    for (size_t group = 0; group < kGroups; ++group)
      move_group<kWords, kDirection>(region.data + runs.offsets[group], runs.step, rows,
                                     group * kLaneGroup);
  }
  return served;
}

template <Direction kDirection>
size_t access_for_gang(Context& context, std::span<const GangMember> gang) {
  const AccessMode mode = AccessMode::of(context);
  const LaneMask first = gang.front().lanes;
  if (!mode.vectorize || context.stride < kUsualWidth || (first.any() && first != kUsualLanes))
    return 0;
  switch (mode.bytes / sizeof(Word)) {
    case 1:
      return access_words<1, kDirection>(context, gang);
    case 2:
      return access_words<2, kDirection>(context, gang);
    case 4:
      return access_words<4, kDirection>(context, gang);
    default:
      return 0;
  }
}

}  // namespace

size_t load_for_gang(Context& context, std::span<const GangMember> gang) {
  return access_for_gang<Direction::read>(context, gang);
}

size_t store_for_gang(Context& context, std::span<const GangMember> gang) {
  return access_for_gang<Direction::write>(context, gang);
}

}  // namespace heddle::isa
