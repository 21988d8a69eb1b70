// A stream is a sequence of instructions with a buffer of its own. Each warp of a scheduler has
// one, or two under a reconvergence policy that lets two of its paths issue.
#pragma once

#include <cstdint>

#include "support/config.hpp"

namespace heddle {

using StreamId = unsigned;

/// Whose stream it is.
struct WarpPath {
  uint16_t warp = 0;  ///< The warp's slot in its scheduler.
  uint8_t path = 0;   ///< 0 or 1.
};

/// How one scheduler's streams are numbered: a warp's are neighbours.
class Streams {
 public:
  explicit Streams(const Config& config);

  unsigned warps() const { return warps_; }
  unsigned count() const { return warps_ << path_bits_; }
  unsigned per_warp() const { return path_bits_ + 1; }
  bool are_paired() const { return path_bits_ != 0; }

  StreamId of(unsigned warp, unsigned path = 0) const { return warp << path_bits_ | path; }
  unsigned warp_of(StreamId stream) const { return stream >> path_bits_; }
  /// The other stream of its warp, or itself if there is just one.
  StreamId sibling_of(StreamId stream) const { return stream ^ path_bits_; }

 private:
  uint16_t warps_;
  uint8_t path_bits_;
};

}  // namespace heddle
