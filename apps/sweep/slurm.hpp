// Slurm's commands, for the jobs of one name. Going by name rather than by id means that nothing
// has to be remembered: a sweep that is killed just after sbatch still finds its arrays.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace heddle::sweep {

class Slurm {
 public:
  explicit Slurm(std::string job_name) : job_name_(std::move(job_name)) {}

  const std::string& job_name() const { return job_name_; }

  /// The most tasks that one array may have on this cluster.
  static size_t array_limit();
  /// Throws an InputError with sbatch's words if it refuses.
  void submit(const std::vector<std::string>& arguments) const;
  /// Whether any of the jobs waits or runs. Bears with a controller that is away for a while.
  bool busy() const;
  void cancel() const;

 private:
  std::string job_name_;
};

}  // namespace heddle::sweep
