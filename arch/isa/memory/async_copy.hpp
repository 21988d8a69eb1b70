// The shared side of a cp.async, which its footprint leaves out.
#pragma once

#include "arch/isa/context.hpp"

namespace heddle::isa {

struct SharedRange {
  Address address;
  unsigned bytes;
};

SharedRange async_copy_target(const Context& context, unsigned lane);
/// What a lane whose handler has just run brings to an address of its target.
std::byte async_copy_byte(const Context& context, unsigned lane, Address address);

}  // namespace heddle::isa
