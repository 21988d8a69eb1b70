// Slurm's commands. Those that ask bear with a controller that is away for some minutes, and then
// throw an InputError with Slurm's words.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "apps/host/process.hpp"
#include "apps/sweep/slurm_reply.hpp"
#include "support/terminal.hpp"

namespace heddle::sweep {

/// Thrown by whatever waits for Slurm, after Ctrl-C.
struct Interrupted {};

/// Pauses that grow, to spare the controller.
class Backoff {
 public:
  void pause();
  /// Pauses before `command` is tried again, or throws an InputError if it has failed for too long.
  void pause_after(const std::string& command, const host::CommandResult& failure);

 private:
  Stopwatch clock_;
  bool has_warned_ = false;
};

[[noreturn]] void fail_with(const std::string& command, const host::CommandResult& failure);

class Slurm {
 public:
  /// `options` are the user's, for sbatch. This takes out of the environment the variables that
  /// would hide jobs from the other commands.
  explicit Slurm(std::vector<std::string> options);

  /// Those to which sbatch may send a job, separated by commas; "" for the default.
  const std::string& clusters() const { return clusters_; }
  /// The most tasks that one array may have.
  size_t array_limit() const;
  /// The arguments override the user's options.
  host::CommandResult submit(const std::string& name,
                             const std::vector<std::string>& arguments) const;

  /// The user's tasks, with those that ended in the last few minutes.
  static std::vector<TaskState> queue(const std::string& clusters);
  /// Empty on a cluster that keeps no accounts.
  static std::vector<TaskState> history(const JobId& array);
  static void cancel(const JobId& array);

 private:
  std::vector<std::string> options_;
  std::string clusters_;
};

}  // namespace heddle::sweep
