#include "runtime/early_gpu.hpp"

#include "modules/gpu/gpu.hpp"
#include "support/config.hpp"

namespace heddle {

void EarlyGpu::build(const Config& config) {
  gpu_ = std::async([config] { return std::make_shared<Gpu>(config); });
}

}  // namespace heddle
