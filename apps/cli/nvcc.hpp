// Compiling CUDA so that the result can be simulated.
#pragma once

#include <string>
#include <vector>

namespace heddle::cli {

/// Runs nvcc with `arguments`, changed so that the program has PTX and loads its runtime as a
/// shared library. Returns nvcc's exit status. `output` is as in Child.
int run_nvcc(const std::vector<std::string>& arguments, int output = -1);

}  // namespace heddle::cli
