// A sweep file, read. docs/sweeps.md gives the format.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "apps/sweep/space.hpp"

namespace heddle {
struct Workload;
}

namespace heddle::sweep {

/// Something to run at every point: a workload file or a CUDA program.
struct Subject {
  std::string name;
  std::shared_ptr<const Workload> workload;  ///< Null for a program.
  std::string file;                          ///< Of the workload.
  std::vector<std::string> command;          ///< Of the program.
  std::string expected_output;               ///< Text that the program must print.
  std::vector<std::string> inputs;           ///< The files that are known to decide its result.
  std::vector<std::string> options;          ///< Of `run` or `exec`, which say what is timed.
  bool is_sampled = false;
};

struct SlurmSettings {
  std::vector<std::string> sbatch_options;
  uint64_t points_per_task = 0;  ///< 0 to choose.
};

/// What sbatch is given for a key of `slurm`, such as `memory`.
std::string sbatch_option(const std::string& key, const std::string& value);

struct Sweep {
  std::string name;       ///< Of the file, without its folder.
  std::string directory;  ///< Of the file; programs run there.
  std::vector<Subject> subjects;
  Space space;
  std::optional<Selector> baseline;
  SourceLocation baseline_where;
  std::string rank;            ///< The name of a Measure; empty for cycles.
  std::string cost;            ///< For the Pareto front; empty to choose.
  double timeout_seconds = 0;  ///< 0 for no limit.
  uint64_t max_cycles = 0;
  std::optional<uint64_t> repeats;
  SlurmSettings slurm;
};

/// The values of `rank`, and those of `cost`.
const std::vector<std::string>& rank_names();
const std::vector<std::string>& cost_names();

Sweep read_sweep(const std::string& path);

/// Seconds, or a number with the unit ms, s, m, min or h. Nothing unless it is above zero.
std::optional<double> parse_duration(std::string_view text);

}  // namespace heddle::sweep
