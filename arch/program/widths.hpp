// The two widths of a warp. Compiled CUDA assumes 32 lanes in its masks and arithmetic, so the
// width that the program sees is set apart from the width that the hardware schedules.
#pragma once

#include <heddle/parameter.hpp>

namespace heddle {

extern const IntegerParameter kWarpWidth;
extern const IntegerParameter kLogicalWidth;

class Config;
/// Words from one row of a warp's registers to the next.
unsigned row_stride(const Config& config);

}  // namespace heddle
