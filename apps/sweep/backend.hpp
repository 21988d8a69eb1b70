// The two ways to get jobs done. Both return early after Ctrl-C, and keep what has finished.
#pragma once

#include <cstddef>
#include <functional>

#include "apps/sweep/store/job.hpp"
#include "apps/sweep/store/store.hpp"
#include "apps/sweep/sweep.hpp"

namespace heddle::sweep {

/// Jobs are made when they are needed, since a million of them would fill memory.
struct JobList {
  std::vector<std::string> keys;  ///< All different.
  std::function<Job(size_t)> make;
};

/// Runs each job that the store does not have, `at_once` at a time. They share `cores`.
void run_locally(const JobList& jobs, const Store& store, size_t at_once, unsigned cores);

struct SlurmRequest {
  SlurmSettings settings;
  size_t at_once = 0;  ///< Tasks of one array; 0 leaves it to the cluster.
  bool detach = false;
};

/// Submits the jobs as arrays whose tasks call run_slurm_task, follows them, and submits again
/// what is missing when they have gone. Jobs that an earlier array still holds are only followed.
void run_on_slurm(const JobList& jobs, const Store& store, const SlurmRequest& request);

/// Gives an outcome to each run during which Slurm killed a task that nobody follows. It goes by
/// the tasks' logs, and so needs no Slurm.
void note_killed_tasks(const Store& store);

/// Runs the jobs in a task's file, if this is the build that submitted it.
void run_slurm_task(const std::string& directory, const std::string& build,
                    const std::string& file);

}  // namespace heddle::sweep
