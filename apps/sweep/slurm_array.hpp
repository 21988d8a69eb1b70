// One job array, as a sweep's folder remembers it from one command to the next:
//
//   slurm/N/I.log     what task I and Slurm printed
//   slurm/N/I.yaml    the runs of task I
//   slurm/N/task.sh   what each task runs
//   slurm/N/keys      a line for each task, with the keys of its runs
//   slurm/N/id        what sbatch answered; until it has, ";" and the clusters that it was to ask
//
// An array is open until a command has seen it end, which then removes the lists and the id.
#pragma once

#include <string>
#include <vector>

#include "apps/sweep/slurm_reply.hpp"
#include "apps/sweep/store/job.hpp"
#include "apps/sweep/store/store.hpp"

namespace heddle::sweep {

class TaskArray {
 public:
  using Keys = std::vector<std::string>;

  /// Makes the folder of an array with no tasks yet.
  static TaskArray create(const Store& store);
  static std::vector<TaskArray> open_in(const Store& store);

  void add_task(const std::vector<Job>& jobs);
  /// What sbatch needs, to run at most `at_once` tasks at a time unless that is 0.
  std::vector<std::string> sbatch_arguments(const Store& store, size_t at_once) const;
  void set_id(const JobId& id);
  /// A task that starts after this does nothing, so its runs can safely go to another array.
  void close() const;
  /// For an array that Slurm has refused.
  void remove() const;

  const std::string& folder() const { return folder_; }
  const JobId& id() const { return id_; }
  const std::vector<Keys>& tasks() const { return tasks_; }
  /// Relative to the sweep's folder.
  std::string log_name(size_t task) const;
  std::string read_log(size_t task) const;

 private:
  explicit TaskArray(std::string folder) : folder_(std::move(folder)) {}

  std::string list_file(size_t task) const;

  std::string folder_;
  JobId id_;
  std::vector<Keys> tasks_;
};

/// The keys of the runs during which a task was killed. They go last in later arrays, where they
/// keep no other run from its turn.
TaskArray::Keys read_suspects(const Store& store);
void add_suspects(const Store& store, const TaskArray::Keys& keys);

}  // namespace heddle::sweep
