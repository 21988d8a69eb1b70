// One job running as a child process.
#pragma once

#include <optional>
#include <string>

#include "apps/host/process.hpp"
#include "apps/sweep/store/job.hpp"
#include "apps/sweep/store/store.hpp"
#include "support/terminal.hpp"

namespace heddle::sweep {

class Usage;

class Attempt {
 public:
  /// `threads` is no part of the job, and so of no key.
  Attempt(Job job, unsigned threads, const Store& store);

  const Job& job() const { return job_; }
  unsigned threads() const { return threads_; }
  /// Whether the process has ended, or has been killed for taking too long.
  bool poll();
  /// What its processes have done with files so far.
  Usage usage() const;
  /// Once it has ended. The list of its inputs is then in the store.
  Outcome conclude(const Usage& usage) const;

 private:
  void start();
  /// Returns the list's name.
  std::string save_inputs(const Usage& usage) const;

  Job job_;
  unsigned threads_;
  const Store& store_;
  std::string files_;  ///< The path of its scratch files, less their extensions.
  Stopwatch clock_;
  std::optional<host::Process> process_;
  std::optional<host::ExitStatus> status_;  ///< Nothing after a timeout.
  std::string untraceable_;                 ///< Why it runs without the tracer that it should have.
};

}  // namespace heddle::sweep
