// What came of a CUDA program as a whole, gathered from all its processes once it has ended.
#pragma once

#include "apps/cudart/shared/exec_options.hpp"

namespace heddle::cli {

/// Waits for processes that are still simulating, writes the outputs that none of them could, and
/// returns the exit status of `heddle exec`.
int conclude(const cudart::ExecOptions& options, int program_status);

}  // namespace heddle::cli
