// ld, ldu and st.
#include "arch/isa/memory/load_store.hpp"

#include <cstring>

#include "arch/isa/lane_group.hpp"
#include "arch/isa/memory/gang_access.hpp"
#include "arch/isa/memory/modifiers.hpp"
#include "arch/isa/memory/operands.hpp"
#include "arch/isa/memory/port.hpp"
#include "arch/isa/memory/region.hpp"
#include "arch/state/grid_share.hpp"
#include "support/prefetch.hpp"

namespace heddle::isa {
namespace {

// A value of any type is moved as the Pieces that fill its rows: one narrow integer for each row,
// or whole words.

/// Loads whole words for whole groups of lanes. Those of a group mostly read neighbouring words, or
/// all the same ones.
template <unsigned kWords>
HEDDLE_VECTOR_TARGET inline void load_groups(const Context& context, const std::byte* base,
                                             const Word* all_offsets, unsigned lanes) {
  const Words steps = Words{0, 1, 2, 3, 4, 5, 6, 7} * Word{sizeof(Word)};
  std::array<Word*, kWords> rows;
  unrolled<kWords>([&](size_t word) { rows[word] = context.destination(word); });
#pragma GCC unroll 4
  for (size_t first = 0; first < lanes; first += kLaneGroup) {
    const Word* offsets = all_offsets + first;
    const Words spread = load_words(offsets) - offsets[0];
    const auto word_at = [&](size_t lane, size_t word) {
      Word value;
      std::memcpy(&value, base + offsets[lane] + word * sizeof value, sizeof value);
      return value;
    };
    if (kWords == 1 && !any_of(spread ^ steps)) {
      store_words(rows[0] + first, load_words(base + offsets[0]));
    } else if (!any_of(spread)) {
#pragma GCC unroll 8
      for (size_t word = 0; word < kWords; ++word) {
        store_words(rows[word] + first, Words{} + word_at(0, word));
      }
    } else {
      unrolled<kLaneGroup>([&](size_t lane) {
        unrolled<kWords>([&](size_t word) { rows[word][first + lane] = word_at(lane, word); });
      });
    }
  }
}

/// Whether the lanes of the footprint can read global memory as it lies. If not, they leave it.
[[gnu::noinline]] bool is_in_plain_sight(const Context& context) {
  MemoryPort* port = context.warp->block->share->port;
  if (port == nullptr || port->look(context, context.lanes) == MemoryPort::Sight::as_it_lies)
    return true;
  context.footprint->global = {};
  return false;
}

/// The commonest loads of all, in one piece. Returns false if the general way must be taken.
/// Without a footprint to fill in, half of the survey of the addresses falls away.
template <unsigned kWords, Space kSpace, bool kLeavesFootprint>
HEDDLE_VECTOR_TARGET bool load_usual_warp(const Context& context) {
  constexpr unsigned kBytes = kWords * sizeof(Word);
  const Region region = find_region(context, kSpace, Direction::read);
  alignas(sizeof(Words)) std::array<Word, kUsualWidth> offsets;
  const Placement placement = place_lanes(context, kUsualLanes, region, kBytes, offsets.data());
  if (!placement.is_valid) return false;
  if constexpr (kLeavesFootprint) {
    note_in_footprint(*context.footprint, kUsualLanes, region, kBytes, placement, offsets.data());
    if (kSpace == Space::global && !is_in_plain_sight(context)) return false;
  }
  if (kSpace == Space::global) {
    // The next warp, or the next block, mostly reads on from here.
    for (const unsigned lane : {0U, kUsualWidth - 1})
      heddle::prefetch(std::bit_cast<uintptr_t>(region.data) + offsets[lane] + 2 * kLineBytes);
  }
  if (kWords == 1 && kLeavesFootprint && placement.is_contiguous) {
    for (unsigned first = 0; first < kUsualWidth; first += kLaneGroup) {
      store_words(context.destination(0) + first, load_words(region.data + offsets[first]));
    }
  } else {
    load_groups<kWords>(context, region.data, offsets.data(), offsets.size());
  }
  return true;
}

template <unsigned kWords, Space kSpace>
bool load_usual_warp(const Context& context) {
  return context.footprint != nullptr ? load_usual_warp<kWords, kSpace, true>(context)
                                      : load_usual_warp<kWords, kSpace, false>(context);
}

template <class Piece, unsigned kPieces>
[[gnu::noinline]] void load_anywhere(Context& context) {
  const WarpAccess memory(context, Direction::read);
  if (memory.lanes().none()) return;
  if (sizeof(Piece) == sizeof(Word) && kPieces == 1 && memory.is_contiguous()) {
    const unsigned first = context.lanes.lowest();
    std::memcpy(context.destination(0) + first, memory[first],
                context.lanes.count() * sizeof(Word));
    return;
  }
  const unsigned count = context.lanes.count();
  if (sizeof(Piece) == sizeof(Word) && memory.base() != nullptr && count % kLaneGroup == 0 &&
      context.lanes == LaneMask::first(count)) {
    return load_groups<kPieces>(context, memory.base(), memory.offsets(), count);
  }
  std::array<Word*, kPieces> rows;
  for (unsigned i = 0; i < kPieces; ++i) rows[i] = context.destination(i);
  memory.for_each([=](unsigned lane, const std::byte* from) {
#pragma GCC unroll 8
    for (unsigned i = 0; i < kPieces; ++i) {
      Piece value;
      std::memcpy(&value, from + i * sizeof value, sizeof value);
      rows[i][lane] = static_cast<Word>(+value);
    }
  });
}

template <class Piece, unsigned kPieces>
void load_pieces(Context& context) {
  if constexpr (sizeof(Piece) == sizeof(Word)) {
    const AccessMode mode = AccessMode::of(context);
    if (mode.vectorize && context.lanes == kUsualLanes && context.places == nullptr) {
      if (mode.space == Space::shared && load_usual_warp<kPieces, Space::shared>(context)) return;
      if (mode.space == Space::global && load_usual_warp<kPieces, Space::global>(context)) return;
    }
  }
  load_anywhere<Piece, kPieces>(context);
}

/// The size is read at run time, since a pass that merges loads widens it after decoding.
template <class Piece>
void load(Context& context) {
  if (AccessMode::of(context).bytes == sizeof(Piece)) return load_pieces<Piece, 1>(context);
  static constexpr std::array kByCount = {load_pieces<Piece, 1>, load_pieces<Piece, 2>,
                                          load_pieces<Piece, 4>, load_pieces<Piece, 8>};
  kByCount[std::countr_zero(AccessMode::of(context).bytes / sizeof(Piece))](context);
}

/// Where lanes store to one address, the highest lane's value stays. AccessMode::variant has a bit
/// for each piece that is left out.
template <class Piece>
void store(Context& context) {
  const WarpAccess memory(context, Direction::write);
  const unsigned pieces = AccessMode::of(context).bytes / sizeof(Piece);
  if (sizeof(Piece) == sizeof(Word) && pieces == 1 && memory.is_contiguous()) {
    const unsigned first = context.lanes.lowest();
    std::memcpy(memory[first], context.source(kFirstValueRow) + first,
                context.lanes.count() * sizeof(Word));
    return memory.post(context, low_bits(sizeof(Word)));
  }
  uint32_t kept = 0;
  for (unsigned i = 0; i < pieces; ++i) {
    if ((AccessMode::of(context).variant >> i & 1) != 0) continue;
    kept |= low_bits(sizeof(Piece)) << i * sizeof(Piece);
    const Word* row = context.source(kFirstValueRow + i);
    memory.for_each([=](unsigned lane, std::byte* to) {
      const auto value = static_cast<Piece>(row[lane]);
      std::memcpy(to + i * sizeof value, &value, sizeof value);
    });
  }
  memory.post(context, kept);
}

struct Value {
  Type type;
  unsigned count;
  uint8_t bytes;
};

Value take_value(Decoder& d) {
  using enum Type;
  const unsigned count = take_vector(d);
  const Type type =
      d.take_type({b8, b16, b32, b64, b128, u8, u16, u32, u64, s8, s16, s32, s64, f32, f64});
  const unsigned bytes = count * bits(type) / 8;
  if (bytes > kMaxAccessBytes) d.fail("a vector has at most 256 bits");
  return {type, count, static_cast<uint8_t>(bytes)};
}

/// Takes all that says how the caches should treat the access.
CacheOperator take_caching(Decoder& d, bool is_load) {
  using enum CacheOperator;
  d.take("weak");
  d.take("mmio");
  const bool strong = take_ordering(d, {"volatile", "relaxed", is_load ? "acquire" : "release"});
  CacheOperator cache = take_cache_hints(d);
  if (is_load) {
    if (const auto index = d.take_one_of({"ca", "cg", "cs", "lu", "cv"})) {
      cache = std::array{normal, cg, cs, lu, cv}[*index];
    }
  } else if (const auto index = d.take_one_of({"wb", "cg", "cs", "wt"})) {
    cache = std::array{normal, cg, cs, wt}[*index];
  }
  return strong ? cg : cache;
}

void bind_load(Decoder& d, Space space) {
  const Value value = take_value(d);
  bind_access(d, 1, AccessKind::load, {space, value.bytes});
  d.destination(0, value.type, value.count, Fit::or_wider);
  Handler handler{load<Word>, load_for_gang};
  if (bits(value.type) == 8) handler = is_signed(value.type) ? load<int8_t> : load<uint8_t>;
  if (bits(value.type) == 16) handler = is_signed(value.type) ? load<int16_t> : load<uint16_t>;
  d.operation().handler = handler;
}

void decode_ld(Decoder& d) {
  using enum Space;
  const Space space = take_space(d, {global, shared, local, constant, param});
  if (d.take("nc") && space != global) d.fail(".nc needs .global");
  d.operation().cache = take_caching(d, true);
  bind_load(d, space);
  bind_cache_policy(d, 2);
}

void decode_ldu(Decoder& d) { bind_load(d, take_space(d, {Space::global})); }

void decode_st(Decoder& d) {
  using enum Space;
  if (d.take("bulk")) d.unsupported("st.bulk, from sm_100 on");
  const Space space = take_space(d, {global, shared, local, param});
  d.operation().cache = take_caching(d, false);
  const Value value = take_value(d);
  bind_access(d, 0, AccessKind::store, {space, value.bytes});
  d.source(1, value.type, value.count, Fit::or_wider);
  bind_cache_policy(d, 2);
  const unsigned size = bits(value.type);
  d.operation().handler = {store<Word>, store_for_gang};
  if (size < 32) d.operation().handler = size == 8 ? store<uint8_t> : store<uint16_t>;
}

const Opcode kLd{"ld", decode_ld, "Memory",
                 "Every space, type, ordering, scope and cache hint; .nc; .v2 .v4 .v8"};
const Opcode kLdu{"ldu", decode_ldu, "Memory", ".global or generic; every type; .v2 .v4"};
const Opcode kSt{"st", decode_st, "Memory",
                 "Every space, type, ordering, scope and cache hint; .v2 .v4 .v8"};

}  // namespace

void omit_from_store(Decoder& d, unsigned first_row, Type type) {
  auto mode = std::bit_cast<AccessMode>(d.operation().mode);
  if (mode.bytes != kMaxAccessBytes) d.fail("only a store of 256 bits can leave an element out");
  mode.variant |= low_bits(words(type)) << (first_row - kFirstValueRow);
  d.operation().mode = std::bit_cast<uint32_t>(mode);
}

}  // namespace heddle::isa
