// Explains why two runs differ.
//
// A run's cycles are shared out in proportion to issue slots: a part that took a tenth of the slots
// accounts for a tenth of the cycles. So machines with different numbers of schedulers compare, and
// the changes of the parts sum to the change in cycles.
#pragma once

#include <cstddef>
#include <string>

#include "runtime/results/report/run_figures.hpp"

namespace heddle::report {

/// A table shows its `most_rows` largest changes, and the others together.
std::string diff(const RunFigures& a, const RunFigures& b, size_t most_rows);

}  // namespace heddle::report
