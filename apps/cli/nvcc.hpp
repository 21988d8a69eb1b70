// Compiling CUDA so that the result can be simulated.
#pragma once

#include <string>
#include <vector>

#include "support/config.hpp"

namespace heddle::cli {

/// As `heddle nvcc`, for that GPU unless `arguments` name a target. All that nvcc prints goes to
/// standard error. Returns its exit status.
int compile_for(const Config& config, const std::vector<std::string>& arguments);

}  // namespace heddle::cli
