// Gets runs into Slurm's queue: as many as its limits allow, and none of them twice.
#pragma once

#include <span>
#include <vector>

#include "apps/host/process.hpp"
#include "apps/sweep/backend.hpp"
#include "apps/sweep/slurm.hpp"
#include "apps/sweep/slurm_array.hpp"

namespace heddle::sweep {

/// Finds out the id of an array for which sbatch gave none, and says whether Slurm has it.
bool identify(TaskArray& array);

class Submitter {
 public:
  Submitter(const JobList& jobs, const Store& store, const SlurmRequest& request);

  /// Submits jobs from the front of `indices`, until the queue has no room. Each array joins
  /// `arrays` as soon as Slurm has it, so none is missing there if this throws.
  void submit(std::span<const size_t> indices, std::vector<TaskArray>& arrays);
  /// After the queue had no room at all. Throws sbatch's words if waiting cannot help.
  void wait_for_room();

 private:
  TaskArray prepare(std::span<const size_t> indices, size_t per_task) const;
  std::optional<TaskArray> submit_array(std::span<const size_t> indices, size_t per_task);

  const JobList& jobs_;
  const Store& store_;
  const SlurmRequest& request_;
  const Slurm slurm_;
  host::CommandResult no_room_;  ///< The last such refusal.
  bool queue_was_empty_ = false;
};

}  // namespace heddle::sweep
