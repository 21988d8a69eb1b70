// The shared side of a cp.async, which its footprint leaves out.
#pragma once

#include "arch/isa/context.hpp"

namespace heddle::isa {

struct SharedRange {
  Address address;
  unsigned bytes;
};

SharedRange async_copy_target(const Context& context, unsigned lane);

}  // namespace heddle::isa
