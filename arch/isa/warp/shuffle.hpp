// Which lane a shuffle reads. A shuffle's sources are a, b and c, and its Operation::mode is a
// ShuffleMode.
#pragma once

#include <cstdint>

#include "arch/isa/context.hpp"

namespace heddle::isa {

enum class ShuffleMode : uint8_t { up, down, bfly, idx };

struct ShuffleSource {
  unsigned lane;  ///< The reading lane itself if the source is out of range.
  bool in_range;
};

/// At 64 lanes the lane fields of `b` and `c` have six bits rather than PTX's five.
[[gnu::always_inline]] inline ShuffleSource shuffle_source(ShuffleMode mode, unsigned lane, Word b,
                                                           Word c, unsigned width) {
  const int field = width > 32 ? 63 : 31;
  const auto self = static_cast<int>(lane);
  const int offset = static_cast<int>(b) & field;
  const int segment = static_cast<int>(c >> 8) & field;
  const int bound = (self & segment) | (static_cast<int>(c) & field & ~segment);
  int source = 0;
  switch (mode) {
    case ShuffleMode::up:
      source = self - offset;
      break;
    case ShuffleMode::down:
      source = self + offset;
      break;
    case ShuffleMode::bfly:
      source = self ^ offset;
      break;
    case ShuffleMode::idx:
      source = (self & segment) | (offset & ~segment);
      break;
  }
  const bool in_range = (mode == ShuffleMode::up ? source >= bound : source <= bound) &
                        (source < static_cast<int>(width));
  return {in_range ? static_cast<unsigned>(source) : lane, in_range};
}

bool is_shuffle(const Operation& operation);

}  // namespace heddle::isa
