// A hardware warp may hold several logical ones. To the program they are separate warps, so it may
// count on one of them running while another waits or spins, whatever the policy.
#pragma once

#include <heddle/config.hpp>
#include <heddle/lane_mask.hpp>

namespace heddle {

inline unsigned logical_width(const Config& config) {
  return static_cast<unsigned>(config.number("warp.logical_width"));
}

/// All lanes of the logical warps that hold any of `lanes`.
inline LaneMask logical_warps_of(LaneMask lanes, unsigned logical_width) {
  LaneMask whole;
  for (; lanes.any(); lanes -= whole) {
    whole |= LaneMask::first(logical_width) << (lanes.lowest() & ~(logical_width - 1));
  }
  return whole;
}

}  // namespace heddle
