// How a run ended, and whether another try could end otherwise.
#pragma once

#include <string>

#include "apps/host/process.hpp"
#include "apps/sweep/store/job.hpp"
#include "apps/sweep/store/store.hpp"

namespace heddle::sweep {

/// From the exit status, and from the files FILES.totals and FILES.log that the run left.
Outcome judge(const Job& job, host::ExitStatus status, const std::string& files);
Outcome timed_out(double seconds);

/// A wrong answer or a fault would only repeat, but a crash or an error may have been the host's
/// doing, and a timeout is worth another limit. With unknown inputs anything may have changed.
bool deserves_retry(const Outcome& outcome, double timeout_seconds);

}  // namespace heddle::sweep
