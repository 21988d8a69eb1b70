// The answers that a sweep prints: the best points, each axis's effect and the Pareto front.
#pragma once

#include <string>
#include <vector>

#include "apps/sweep/results.hpp"

namespace heddle::sweep {

/// Empty if the baseline has no result to compare with.
std::string analyse(const Plan& plan, const std::vector<RunResult>& results);

/// The dimensions along which runs were compared and the cycles never differed.
std::vector<std::string> idle_axes(const Plan& plan, const std::vector<RunResult>& results);

}  // namespace heddle::sweep
