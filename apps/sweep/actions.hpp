// What the sweep command does with a plan and a folder. Each returns the exit status.
#pragma once

#include <cstdint>
#include <heddle/error.hpp>
#include <string>

#include "apps/sweep/plan.hpp"

namespace heddle::sweep {

/// Every n-th run. Shard n is shard 0, so schedulers may count from either.
struct Shard {
  bool has(size_t run) const { return (run + 1) % count == index % count; }

  uint64_t index = 0;
  uint64_t count = 1;
};

struct Request {
  std::string folder;
  Shard shard;
  size_t at_once = 0;  ///< 0 to choose.
  bool retry = false;
  bool on_slurm = false;
  bool detach = false;
};

/// Does the runs that are missing or out of date, and writes the table.
int run_sweep(const Plan& plan, const Request& request);
/// Writes the table of what has finished.
int collect(const Plan& plan, const Request& request);
/// Results outlive the files that they came from. Throws `error`, which the sweep file gave, if the
/// folder has no table.
int collect_without_plan(const InputError& error, const Request& request);

}  // namespace heddle::sweep
