// What a store holds for the runs of a plan, and the table of it.
#pragma once

#include <string>
#include <vector>

#include "apps/sweep/plan.hpp"
#include "apps/sweep/store.hpp"

namespace heddle::sweep {

inline constexpr const char* kPending = "pending";

struct RunResult {
  std::string status;
  std::string cause;
  double cycles = 0;   ///< 0 unless the run is ok.
  double speedup = 0;  ///< Over the baseline on the same workload; 0 unless both are ok.
};

/// Writes results.csv, and returns a result for each run of the plan.
std::vector<RunResult> write_results(const Plan& plan, const Store& store);

}  // namespace heddle::sweep
