// `--trace masks`: a line for each instruction with its cycle, block, warp, line and active mask,
// and a line for each push and pop with the table's contents. Masks have the highest lane on the
// left.
#pragma once

#include <iosfwd>
#include <memory>

#include "arch/execution/observer.hpp"

namespace heddle {

std::unique_ptr<Observer> make_mask_trace(std::ostream& out);

}  // namespace heddle
