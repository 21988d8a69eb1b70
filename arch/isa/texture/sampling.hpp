// Which texels one lane's fetch reads, and how much each counts. This follows "Texture Fetching" in
// the CUDA programming guide, and OpenGL for the choice of a mipmap's level.
#pragma once

#include <array>
#include <span>

#include "arch/isa/texture/image.hpp"

namespace heddle::isa {

using Point = std::array<float, 3>;
using Texel = std::array<int64_t, 3>;

struct Tap {
  static constexpr Address kBorder = ~Address{0};  ///< It gives the sampler's border colour.

  Address address;
  double weight;
};

/// At most the corners of a box in each of two levels. It starts uninitialised.
struct Taps {
  std::array<Tap, 16> list;
  unsigned count;
  unsigned planes;  ///< As in a Footprint.

  void clear() { count = planes = 0; }
  void add(Address address, double weight) { list[count++] = {address, weight}; }
};

/// Where a lane looks, apart from its coordinates.
struct Lookup {
  const Descriptor& image;
  Geometry geometry;
  uint32_t layer = 0;
  Texel offset{};
};

/// The level of detail, with the sampler's bias and bounds.
float level_as_given(const Descriptor& image, float level);
float level_from_gradients(const Lookup& lookup, Point point,
                           const std::array<Point, 2>& gradients);

/// Texels of no weight are left out.
void sample(const Lookup& lookup, Point point, float level, Taps& taps);
/// The four texels that a filter would blend, anticlockwise from the lower left.
void gather(const Lookup& lookup, Point point, Taps& taps);
/// One texel by its integer coordinates, or none if they lie outside.
void pick(const Lookup& lookup, const Texel& given, int64_t level, Taps& taps);

}  // namespace heddle::isa
