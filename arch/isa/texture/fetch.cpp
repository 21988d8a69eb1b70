// tex and tld4. After the coordinates, their sources are any level or gradients, then any offsets.
#include <bit>

#include "arch/isa/float/half.hpp"
#include "arch/isa/float/modifiers.hpp"
#include "arch/isa/memory/warp_access.hpp"
#include "arch/isa/texture/sampling.hpp"
#include "arch/isa/texture/texel.hpp"

namespace heddle::isa {
namespace {

/// In the order of their names in decode_tex.
enum class Detail : uint8_t { base, level, gradients };
enum class Result : uint8_t { words, halves, pairs };

/// Operation::mode. It starts as an AccessMode does.
struct FetchMode {
  Space space = Space::global;
  Geometry geometry = Geometry::line;
  Detail detail : 4 = Detail::base;
  Result result : 4 = Result::words;
  uint8_t channel : 5 = 0;  ///< That which a gather takes.
  bool gathers : 1 = false;
  bool has_integer_coordinates : 1 = false;
  bool has_offsets : 1 = false;
};

/// PTX has no vector of three.
unsigned vector_size(Geometry geometry) { return std::bit_ceil(dimensions(geometry)); }

/// Reads one lane's sources, from left to right.
class Operands {
 public:
  Operands(const Context& context, unsigned lane, unsigned first_row)
      : context_(context), lane_(lane), row_(first_row) {}

  template <class T>
  T next() {
    return std::bit_cast<T>(context_.source(row_++)[lane_]);
  }

  /// `count` elements, from a vector of `rows`.
  template <class T, class Vector>
  Vector next(unsigned count, unsigned rows) {
    const Vector vector{next<T>(), count > 1 ? next<T>() : T{}, count > 2 ? next<T>() : T{}};
    row_ += rows - count;
    return vector;
  }

 private:
  const Context& context_;
  const unsigned lane_;
  unsigned row_;
};

void find_taps(const Context& context, FetchMode mode, unsigned lane, const Descriptor& image,
               Taps& taps) {
  const unsigned count = dimensions(mode.geometry);
  const unsigned rows = vector_size(mode.geometry);
  Lookup lookup{image, mode.geometry};
  if (mode.has_offsets) {
    lookup.offset = Operands(context, lane, context.operation->source_count - rows)
                        .next<int32_t, Texel>(count, rows);
  }
  Operands operands(context, lane, kAddressRows);
  if (is_layered(mode.geometry)) lookup.layer = operands.next<uint32_t>();
  taps.clear();
  if (mode.has_integer_coordinates) {
    const auto texel = operands.next<int32_t, Texel>(count, count);
    return pick(lookup, texel, mode.detail == Detail::level ? operands.next<int32_t>() : 0, taps);
  }
  const auto point = operands.next<float, Point>(count, count);
  if (mode.gathers) return gather(lookup, point, taps);
  float level = 0;
  if (mode.detail == Detail::level) level = level_as_given(image, operands.next<float>());
  if (mode.detail == Detail::gradients) {
    level = level_from_gradients(
        lookup, point,
        {operands.next<float, Point>(count, rows), operands.next<float, Point>(count, rows)});
  }
  sample(lookup, point, level, taps);
}

/// One operation. It reads the n-th tap of all its lanes together, as a load would.
class Fetch {
 public:
  explicit Fetch(const Context& context)
      : context_(context), mode_(std::bit_cast<FetchMode>(context.operation->mode)) {}

  void run() {
    Images images(context_, Descriptor::Kind::texture);
    unsigned rounds = 0;
    unsigned planes = 1;
    for (const unsigned lane : context_.lanes) {
      Lane& own = lanes_[lane];
      own.image = &images[lane];
      find_taps(context_, mode_, lane, *own.image, own.taps);
      own.color = {};
      own.sums = {};
      rounds = std::max(rounds, own.taps.count);
      planes = std::max(planes, own.taps.planes);
    }
    note_texture_work(context_, planes);
    for (unsigned round = 0; round < rounds; ++round) {
      for (LaneMask rest = context_.lanes; rest.any();) rest -= read_taps(rest, round);
    }
    for (const unsigned lane : context_.lanes) deliver(lane, result_of(lanes_[lane]));
  }

 private:
  struct Lane {
    const Descriptor* image;
    Taps taps;
    Color color;
    std::array<double, 4> sums;
  };

  /// Serves those of the lanes whose texels are as large as the first one's, and returns them.
  LaneMask read_taps(LaneMask lanes, unsigned round) {
    LaneAddresses texels;
    texels.bytes = lanes_[lanes.lowest()].image->format.bytes();
    texels.reads_at_issue = true;
    LaneMask served;
    for (const unsigned lane : lanes) {
      Lane& own = lanes_[lane];
      if (own.image->format.bytes() != texels.bytes) continue;
      served |= LaneMask::only(lane);
      if (round >= own.taps.count) continue;
      texels.addresses[lane] = own.taps.list[round].address;
      if (texels.addresses[lane] == Tap::kBorder) {
        add(own, round, own.image->sampler.border);
      } else {
        texels.lanes |= LaneMask::only(lane);
      }
    }
    const WarpAccess memory(context_, Direction::read, texels);
    for (const unsigned lane : texels.lanes) {
      add(lanes_[lane], round, read_texel(lanes_[lane].image->format, memory[lane]));
      if (context_.footprint != nullptr)
        context_.footprint->texels.push_back(texels.addresses[lane]);
    }
    return served;
  }

  void add(Lane& lane, unsigned round, const Color& color) const {
    if (mode_.gathers) {
      lane.color[round] = color[mode_.channel];
    } else if (lane.taps.count == 1) {
      lane.color = color;
    } else {
      for (size_t i = 0; i < color.size(); ++i)
        lane.sums[i] += lane.taps.list[round].weight * std::bit_cast<float>(color[i]);
    }
  }

  Color result_of(const Lane& lane) const {
    if (mode_.gathers || lane.taps.count <= 1) return lane.color;
    Color color;
    for (size_t i = 0; i < color.size(); ++i)
      color[i] = std::bit_cast<Word>(canonical(static_cast<float>(lane.sums[i])));
    return color;
  }

  void deliver(unsigned lane, Color color) const {
    if (mode_.result != Result::words) {
      for (Word& channel : color) channel = Half::nearest(std::bit_cast<float>(channel)).bits;
    }
    unsigned rows = 4;
    if (mode_.result == Result::pairs) {
      color = {color[0] | color[1] << 16, color[2] | color[3] << 16};
      rows = 2;
    }
    for (unsigned row = 0; row < rows; ++row) context_.destination(row)[lane] = color[row];
    // No array is sparse, so every texel is resident.
    if (context_.operation->destination_count > rows) context_.destination(rows)[lane] = 1;
  }

  const Context& context_;
  const FetchMode mode_;
  std::array<Lane, kMaxLanes> lanes_;
};

void fetch(Context& context) { Fetch(context).run(); }

/// From the type of the coordinates on.
void bind_fetch(Decoder& d, FetchMode mode, Type result) {
  const unsigned count = result == Type::f16x2 ? 2 : 4;
  const bool needs_reals = mode.gathers || is_cube(mode.geometry);
  const Type coordinate =
      d.take_type(needs_reals ? TypeSet{Type::f32} : TypeSet{Type::s32, Type::f32});
  mode.has_integer_coordinates = coordinate == Type::s32;
  mode.result = count == 2 ? Result::pairs : result == Type::f16 ? Result::halves : Result::words;

  bind_image(d, 1, mode.geometry, coordinate, AccessKind::load);
  unsigned operand = 2;
  const unsigned rows = vector_size(mode.geometry);
  if (mode.detail == Detail::level) d.source(operand++, coordinate);
  if (mode.detail == Detail::gradients) {
    if (mode.has_integer_coordinates) d.unsupported("gradients with integer coordinates");
    d.source(operand++, Type::f32, rows);
    d.source(operand++, Type::f32, rows);
  }
  if (operand < d.operand_count() && (d.is_in_braces(operand) || d.elements(operand) > 1)) {
    if (is_cube(mode.geometry)) d.fail("a cube takes no offsets");
    mode.has_offsets = true;
    d.source(operand++, Type::s32, rows);
  }
  if (operand < d.operand_count()) d.unsupported("depth textures are not modelled");
  d.destination(0, result, count);
  d.paired_predicate(0);
  d.operation().mode = std::bit_cast<uint32_t>(mode);
  d.operation().handler = fetch;
}

void decode_tex(Decoder& d) {
  using enum Type;
  const auto detail = static_cast<Detail>(d.take_one_of({"base", "level", "grad"}).value_or(0));
  const FetchMode mode{.geometry = take_geometry(d), .detail = detail};
  if (d.take("v2")) return bind_fetch(d, mode, d.take_type({f16x2}));
  d.require_one_of({"v4"});
  bind_fetch(d, mode, d.take_type({u32, s32, f16, f32}));
}

void decode_tld4(Decoder& d) {
  FetchMode mode{.gathers = true};
  mode.channel = d.require_one_of({"r", "g", "b", "a"}) & 3;
  mode.geometry = take_geometry(d);
  if (dimensions(mode.geometry) != 2 && !is_cube(mode.geometry))
    d.fail("the geometry must be .2d, .a2d, .cube or .acube");
  d.require_one_of({"v4"});
  bind_fetch(d, mode, d.take_type({Type::u32, Type::s32, Type::f32}));
}

const Opcode kTex{"tex", decode_tex, "Texture",
                  ".1d .2d .3d .a1d .a2d .cube .acube; .base .level .grad; every type; offsets, "
                  "d|p; no samplers of their own, multi-sampling or depth comparison"};
const Opcode kTld4{"tld4", decode_tld4, "Texture", ".2d .a2d .cube .acube; otherwise as tex"};

}  // namespace
}  // namespace heddle::isa
