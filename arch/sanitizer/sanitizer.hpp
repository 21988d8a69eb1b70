// Finds what a kernel gets away with only by luck: undefined values that it relies on, and
// synchronisation that is broken or missing. docs/sanitizer.md has the rules.
//
// It only watches, so a kernel's results and timing are the same with it. It sees most with
// lowering.optimize=false, where the operations are the PTX as written.
#pragma once

#include <memory>

#include "arch/execution/observer.hpp"

namespace heddle {

/// Its findings go to Grid::report. `portable` also holds shfl.up to the contract of Mojo's
/// shuffle_up, under which the lanes below the offset receive an undefined value.
std::unique_ptr<Observer> make_sanitizer(bool portable);

}  // namespace heddle
