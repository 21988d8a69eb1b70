// One run, with all that is needed to do it on any host that sees the same files.
#pragma once

#include <string>
#include <vector>

namespace heddle::sweep {

struct Job {
  std::string key;
  std::string directory;
  double timeout_seconds = 0;  ///< 0 for no limit.
  std::string expected_output;
  std::vector<std::string> inputs;
  std::string input_hash;          ///< Of the inputs when the key was made.
  std::vector<std::string> words;  ///< The arguments of heddle, without the options for output.
  bool is_traced = false;          ///< It can use files and variables that its key does not cover.
  /// The store's list of the variables where the sweep was started, if that was not this process.
  std::string environment{};
};

/// One item of a YAML list.
std::string to_yaml(const Job& job);
std::vector<Job> read_jobs(const std::string& path);

}  // namespace heddle::sweep
