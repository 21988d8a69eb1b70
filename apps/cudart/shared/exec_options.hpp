// What `heddle exec` and the runtime inside the program tell each other. The options go down in an
// environment variable. Each process that simulated something answers with one byte, its exit
// status as Heddle sees it, at the end of the status file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/session_options.hpp"

namespace heddle::cudart {

inline constexpr const char* kOptionsVariable = "HEDDLE_EXEC";

/// Chooses launches by their kernel's name and by their number. An empty list allows any.
class LaunchFilter {
 public:
  LaunchFilter() = default;
  /// `patterns` are as the shell's, and `ranges` is like "1,4-6,10-". Throws an InputError.
  LaunchFilter(std::vector<std::string> patterns, std::string ranges);

  bool allows_all() const { return patterns_.empty() && bounds_.empty(); }
  /// Launches count from 0, as in the record. A pattern may match the PTX name, the demangled name,
  /// or the plain name with or without its template arguments.
  bool allows(const std::string& ptx_name, uint64_t number) const;

  const std::vector<std::string>& patterns() const { return patterns_; }
  const std::string& ranges() const { return ranges_; }

 private:
  std::vector<std::string> patterns_;
  std::string ranges_;
  std::vector<std::pair<uint64_t, uint64_t>> bounds_;
};

struct ExecOptions {
  SessionOptions session;
  std::string target;
  LaunchFilter timed;
  std::string capture_directory;  ///< Absolute, or empty for no capture.
  std::string status_file;        ///< Empty if the program was not started by `heddle exec`.

  std::string serialize() const;
  /// Without the variable, the default config and a summary.
  static ExecOptions from_environment();
};

}  // namespace heddle::cudart
