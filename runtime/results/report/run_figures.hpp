// What a comparison needs of a result record.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace heddle::report {

/// A part of a run: a cause, a kernel or a line.
struct Part {
  std::vector<std::string> label;  ///< The cells that name it in a table.
  uint64_t slots = 0;
  uint64_t executions = 0;
};

/// By a key that is the same for the same part of another run.
using Parts = std::map<std::string, Part>;

struct RunFigures {
  std::string path;
  std::string target;
  std::string status;
  std::string cause;
  std::map<std::string, std::string> config;
  std::map<std::string, double> totals;  ///< By dotted name.
  uint64_t cycles = 0;
  uint64_t slots = 0;
  uint64_t warp_instructions = 0;
  /// Each of these holds all the run's slots.
  Parts causes;
  Parts kernels;
  Parts ptx_lines;
  Parts source_lines;
  bool has_source_lines = false;
};

/// Throws an InputError if the file is not a whole result record.
RunFigures read_run_figures(const std::string& path);

}  // namespace heddle::report
