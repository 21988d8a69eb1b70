// One job running as a child process, and the verdict on how it ended.
#pragma once

#include <optional>

#include "apps/sweep/job.hpp"
#include "apps/sweep/process.hpp"
#include "apps/sweep/store.hpp"
#include "support/terminal.hpp"

namespace heddle::sweep {

class Attempt {
 public:
  Attempt(Job job, const Store& store);

  const Job& job() const { return job_; }
  /// The outcome once the process has ended or has been killed for taking too long.
  std::optional<Outcome> poll();

 private:
  Outcome judge(ExitStatus status) const;

  Job job_;
  std::string files_;  ///< The path of its scratch files, less their extensions.
  Stopwatch clock_;
  std::optional<Process> process_;
};

/// Whether running the job again, with this timeout, could end otherwise. A wrong answer or a
/// fault would only repeat, but a crash or an error may have been the host's doing.
bool deserves_retry(const Outcome& outcome, double timeout_seconds);

}  // namespace heddle::sweep
