// What a reconvergence policy keeps on chip, for the hardware cost. Every policy derives from this.
#pragma once

#include <cstdint>

namespace heddle {

/// The sizes of what one warp has.
struct WarpSizes {
  static constexpr uint64_t kAddress = 32;  ///< In bits.

  uint64_t mask;     ///< In bits: one for each lane.
  uint64_t entries;  ///< Of the policy's table.
  uint64_t registers;

  /// The bits of a path: its lanes and its place.
  uint64_t path() const { return mask + kAddress; }
};

class PolicyStorage {
 public:
  virtual ~PolicyStorage() = default;
  virtual uint64_t bits_per_warp(const WarpSizes& sizes) const = 0;
};

}  // namespace heddle
