// shfl and shfl.sync.
#include "arch/isa/warp/shuffle.hpp"

#include <algorithm>
#include <array>

#include "arch/isa/decoder.hpp"
#include "arch/isa/lane_group.hpp"
#include "support/config.hpp"

namespace heddle::isa {
namespace {

const ChoiceParameter kDeadSource{
    "shuffle.dead_source",
    "zero",
    {{"zero", "The reading lane gets zero, which some CUDA programs count on"},
     {"own", "It keeps its own value"}},
    "What a shuffle reads from a lane that takes no part. PTX leaves it undefined"};

/// Operation::mode holds the ShuffleMode in its low byte, and these bits.
constexpr uint32_t kDeadGivesZero = 1 << 8;
constexpr uint32_t kVectorize = 1 << 9;

/// With every lane present no source is dead, and the loops have a known length.
template <ShuffleMode kMode>
HEDDLE_VECTOR_TARGET void shuffle_whole_warp(const Context& context) {
  const Word* a = context.source(0);
  const Word* b = context.source(1);
  const Word* c = context.source(2);
  std::array<Word, kUsualWidth> sources;
  std::array<Word, kUsualWidth> in_range;
  for (unsigned lane = 0; lane < kUsualWidth; ++lane) {
    // Not const, which would stop GCC 12 from vectorising the loop.
    ShuffleSource source = shuffle_source(kMode, lane, b[lane], c[lane], kUsualWidth);
    sources[lane] = source.lane;
    in_range[lane] = source.in_range ? 1 : 0;
  }
  permute_row(a, sources.data(), context.destination(0));
  if (context.operation->destination_count > 1) copy_row(in_range.data(), context.destination(1));
  if (context.footprint == nullptr) return;
  Word received = 0;
  std::array<uint8_t, kUsualWidth> narrow_sources;
  for (unsigned lane = 0; lane < kUsualWidth; ++lane) received |= in_range[lane] << lane;
  for (unsigned lane = 0; lane < kUsualWidth; ++lane) narrow_sources[lane] = sources[lane];
  std::ranges::copy(narrow_sources, context.footprint->source_lanes.begin());
  context.footprint->shuffled = LaneMask(received);
}

template <ShuffleMode kMode>
void shuffle(Context& context) {
  if ((context.operation->mode & kVectorize) != 0 && context.lanes == kUsualLanes &&
      context.width == kUsualWidth) {
    return shuffle_whole_warp<kMode>(context);
  }
  const Word* a = context.source(0);
  const Word* b = context.source(1);
  const Word* c = context.source(2);
  const LaneMask lanes = context.lanes;
  const LaneMask members = context.members;
  const unsigned width = context.width;
  const Word kept_bits = (context.operation->mode & kDeadGivesZero) != 0 ? 0 : ~Word{0};

  // The destination is often a source, so everything is read before anything is written.
  std::array<Word, kMaxLanes> values;
  std::array<uint8_t, kMaxLanes> sources;
  uint64_t in_range = 0;
  uint64_t received = 0;
  for (const unsigned lane : lanes) {
    const ShuffleSource source = shuffle_source(kMode, lane, b[lane], c[lane], width);
    const bool is_live = members.has(source.lane);
    values[lane] = is_live ? a[source.lane] : a[lane] & kept_bits;
    sources[lane] = source.lane;
    in_range |= uint64_t{source.in_range} << lane;
    received |= uint64_t{source.in_range && is_live} << lane;
  }

  Word* d = context.destination(0);
  for (const unsigned lane : lanes) d[lane] = values[lane];
  if (context.operation->destination_count > 1) {
    Word* p = context.destination(1);
    for (const unsigned lane : lanes) p[lane] = in_range >> lane & 1;
  }
  if (context.footprint != nullptr) {
    context.footprint->shuffled = LaneMask(received);
    context.footprint->source_lanes = sources;
  }
}

constexpr std::array<Handler, 4> kShuffles = {shuffle<ShuffleMode::up>, shuffle<ShuffleMode::down>,
                                              shuffle<ShuffleMode::bfly>,
                                              shuffle<ShuffleMode::idx>};

void decode_shuffle(Decoder& d) {
  const bool waits = d.take("sync");
  const unsigned mode = d.require_one_of({"up", "down", "bfly", "idx"});
  d.destination(0, d.take_type({Type::b32}));
  d.paired_predicate(0);
  for (unsigned operand = 1; operand <= 3; ++operand) d.source(operand, Type::b32);

  Operation& op = d.operation();
  op.handler = kShuffles.at(mode);
  op.mode = mode | (d.config()[kDeadSource] == "zero" ? kDeadGivesZero : 0) |
            (use_vector_path(d.config()) ? kVectorize : 0);
  op.pipe = Pipe::shuffle;
  op.control = Control::lockstep;
  if (waits) d.member_mask(4);
}

const Opcode kShfl{"shfl", decode_shuffle, "Warp",
                   ".up .down .bfly .idx, with or without .sync and the predicate result"};

}  // namespace

bool is_shuffle(const Operation& operation) {
  return std::find(kShuffles.begin(), kShuffles.end(), operation.handler) != kShuffles.end();
}

}  // namespace heddle::isa
