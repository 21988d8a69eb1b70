// Finds where a program counts on the lanes of a warp running in step, on a machine that does not
// run them so: one whose warps are narrower than the program's, or that never reconverges.
// docs/warps.md has the rules. It only watches, so results and cycles are the same with it.
#pragma once

#include <memory>

#include "arch/execution/observer.hpp"

namespace heddle {

/// Adds a check to the grid's observers, if the machine and the kernel leave anything to check.
/// Keep the result until the launch has ended.
[[nodiscard]] std::unique_ptr<Observer> watch_lockstep(Grid& grid);

}  // namespace heddle
