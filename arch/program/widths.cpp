#include "arch/program/widths.hpp"

#include <algorithm>
#include <heddle/config.hpp>
#include <heddle/lane_mask.hpp>

#include "arch/program/types.hpp"

namespace heddle {

constexpr IntegerParameter::Range kWidths{1, kMaxLanes, IntegerParameter::kPowerOfTwo};

const IntegerParameter kWarpWidth{"warp.width", 32, kWidths, "lanes",
                                  "Lanes that share a reconvergence stack and issue together"};
const IntegerParameter kLogicalWidth{
    "warp.logical_width", 32, kWidths, "lanes",
    "Lanes that the program sees as a warp, in WARP_SZ, %laneid, masks and collectives"};

unsigned row_stride(const Config& config) {
  return std::max<unsigned>(config[kWarpWidth], kLaneGroup);
}

}  // namespace heddle
