#include "apps/cudart/abi.hpp"

const int heddle::cudart::kRuntimeVersion = HEDDLE_CUDA_MAJOR * 1000;
