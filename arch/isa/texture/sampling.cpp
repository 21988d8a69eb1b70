#include "arch/isa/texture/sampling.hpp"

#include <cmath>

#include "arch/isa/texture/cube.hpp"

namespace heddle::isa {
namespace {

/// Weights are fixed-point numbers with 8 bits of fraction.
constexpr int kWeightBits = 8;
constexpr int64_t kWholeWeight = 1 << kWeightBits;

/// Between the texel or level `low` and the next.
struct Between {
  int64_t low = 0;
  int64_t weight = 0;  ///< Of the next.

  double share(unsigned step) const {
    return static_cast<double>(step != 0 ? weight : kWholeWeight - weight) / kWholeWeight;
  }
};

int64_t floor_of(double value) {
  constexpr double kFar = 0x1p52;
  if (std::isnan(value)) return 0;
  const double bounded = std::clamp(value, -kFar, kFar);
  const auto whole = static_cast<int64_t>(bounded);
  return static_cast<double>(whole) > bounded ? whole - 1 : whole;
}

Between between(double position) {
  const int64_t fixed = floor_of(position * kWholeWeight + 0.5);
  return {fixed >> kWeightBits, fixed & (kWholeWeight - 1)};
}

/// -1 for the border.
int64_t bring_inside(int64_t index, int64_t size, AddressMode mode) {
  if (index >= 0 && index < size) return index;
  const auto modulo = [&](int64_t period) { return (index % period + period) % period; };
  switch (mode) {
    case AddressMode::wrap:
      return modulo(size);
    case AddressMode::mirror:
      return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
    case AddressMode::clamp:
      return index < 0 ? 0 : size - 1;
    default:
      return -1;
  }
}

/// One level of a texture, around the point that a lane asks for.
class Neighbourhood {
 public:
  Neighbourhood(const Lookup& lookup, Point point, unsigned level, bool blends)
      : lookup_(lookup), image_(lookup.image), level_(level), axes_(dimensions(lookup.geometry)) {
    const Dim3 size = image_.size_at(level);
    size_ = {size.x, size.y, size.z};
    const bool is_on_cube = is_cube(lookup.geometry);
    if (is_on_cube) {
      const OnFace place = project(point);
      point = {place.s, place.t, 0};
      face_ = place.face;
      axes_ = 2;
    }
    for (unsigned axis = 0; axis < axes_; ++axis) {
      const bool scales = is_on_cube || image_.sampler.is_normalized;
      const float position = scales ? point[axis] * static_cast<float>(size_[axis]) : point[axis];
      around_[axis] = blends ? between(double{position} - 0.5) : Between{floor_of(position)};
      around_[axis].low += lookup.offset[axis];
    }
  }

  unsigned axes() const { return axes_; }

  /// Bit i of `corner` says whether it is the next texel along axis i.
  double weight(unsigned corner) const {
    double product = 1;
    for (unsigned axis = 0; axis < axes_; ++axis)
      product *= around_[axis].share(corner >> axis & 1);
    return product;
  }

  /// It has a bit for each axis along which the next texel has any weight.
  unsigned farthest_corner() const {
    unsigned corner = 0;
    for (unsigned axis = 0; axis < axes_; ++axis)
      corner |= around_[axis].weight != 0 ? 1U << axis : 0;
    return corner;
  }

  Address address(unsigned corner) const {
    Texel texel{};
    for (unsigned axis = 0; axis < axes_; ++axis)
      texel[axis] = around_[axis].low + (corner >> axis & 1);
    unsigned face = face_;
    const bool is_seamless = image_.sampler.is_seamless && is_cube(lookup_.geometry);
    if (is_seamless && image_.sampler.blends_texels) cross_edge(texel, face);
    for (unsigned axis = 0; axis < axes_; ++axis) {
      const AddressMode mode =
          is_seamless ? AddressMode::clamp : image_.sampler.address_modes[axis];
      texel[axis] = bring_inside(texel[axis], size_[axis], mode);
      if (texel[axis] < 0) return Tap::kBorder;
    }
    const uint64_t layer =
        is_cube(lookup_.geometry) ? last_within(lookup_.layer, kCubeFaces) + face : lookup_.layer;
    const uint64_t plane = std::min<uint64_t>(layer, image_.layers - 1) + texel[2];
    return image_.row_at(level_, texel[1], plane) + texel[0] * image_.format.bytes();
  }

 private:
  /// The first layer of a group, or of the last group.
  uint64_t last_within(uint32_t group, unsigned group_size) const {
    return uint64_t{std::min(group, std::max(image_.layers / group_size, 1U) - 1)} * group_size;
  }

  /// A texel beyond the edge of its face is the one that lies in its direction.
  void cross_edge(Texel& texel, unsigned& face) const {
    const auto size = static_cast<float>(size_[0]);
    if (std::min(texel[0], texel[1]) >= 0 && std::max(texel[0], texel[1]) < size_[0]) return;
    const auto centre = [&](int64_t index) { return (static_cast<float>(index) + 0.5F) / size; };
    const OnFace place = project(direction_of({face, centre(texel[0]), centre(texel[1])}));
    face = place.face;
    texel = {floor_of(place.s * size), floor_of(place.t * size), 0};
  }

  const Lookup& lookup_;
  const Descriptor& image_;
  const unsigned level_;
  unsigned axes_;
  unsigned face_ = 0;
  Texel size_{};
  std::array<Between, 3> around_{};
};

[[gnu::flatten]] void sample_level(const Lookup& lookup, Point point, unsigned level, double weight,
                                   Taps& taps) {
  const bool blends = lookup.image.sampler.blends_texels;
  const Neighbourhood around(lookup, point, level, blends);
  const unsigned farthest = around.farthest_corner();
  for (unsigned corner = 0; corner <= farthest; ++corner) {
    if ((corner & ~farthest) == 0) taps.add(around.address(corner), weight * around.weight(corner));
  }
  taps.planes += blends && around.axes() == 3 ? 2 : 1;
}

}  // namespace

float level_as_given(const Descriptor& image, float level) {
  const Sampler& sampler = image.sampler;
  return std::fmin(std::fmax(level + sampler.level_bias, sampler.min_level), sampler.max_level);
}

float level_from_gradients(const Lookup& lookup, Point point,
                           const std::array<Point, 2>& gradients) {
  const Descriptor& image = lookup.image;
  const bool is_on_cube = is_cube(lookup.geometry);
  const std::array size = {image.size.x, image.size.y, image.size.z};
  double longest = 0;
  for (Point gradient : gradients) {
    if (is_on_cube) gradient = project_gradient(point, gradient);
    double squares = 0;
    for (unsigned axis = 0; axis < size.size(); ++axis) {
      const double texels =
          double{gradient[axis]} * (is_on_cube || image.sampler.is_normalized ? size[axis] : 1);
      squares += texels * texels;
    }
    longest = std::fmax(longest, squares);
  }
  return level_as_given(image, static_cast<float>(std::log2(longest) / 2));
}

void sample(const Lookup& lookup, Point point, float level, Taps& taps) {
  const Descriptor& image = lookup.image;
  if (image.level_count == 1 || !(level > 0)) return sample_level(lookup, point, 0, 1, taps);
  const double bounded = std::min<double>(level, image.level_count - 1);
  const Between levels =
      image.sampler.blends_levels ? between(bounded) : Between{floor_of(bounded + 0.5)};
  for (const unsigned step : {0U, 1U}) {
    if (levels.share(step) == 0) continue;
    sample_level(lookup, point, static_cast<unsigned>(levels.low) + step, levels.share(step), taps);
  }
}

void gather(const Lookup& lookup, Point point, Taps& taps) {
  const Neighbourhood around(lookup, point, 0, true);
  for (const unsigned corner : {0b10U, 0b11U, 0b01U, 0b00U}) taps.add(around.address(corner), 1);
  taps.planes = 1;
}

void pick(const Lookup& lookup, const Texel& given, int64_t level, Taps& taps) {
  const Descriptor& image = lookup.image;
  taps.planes = 1;
  if (level < 0 || level >= image.level_count || lookup.layer >= image.layers) return;
  const Dim3 extent = image.size_at(static_cast<unsigned>(level));
  // A negative coordinate becomes a large one.
  const uint64_t x = given[0] + lookup.offset[0];
  const uint64_t y = given[1] + lookup.offset[1];
  const uint64_t z = given[2] + lookup.offset[2];
  if (x >= extent.x || y >= extent.y || z >= extent.z) return;
  const Address row = image.row_at(static_cast<unsigned>(level), y, lookup.layer + z);
  taps.add(row + x * image.format.bytes(), 1);
}

}  // namespace heddle::isa
