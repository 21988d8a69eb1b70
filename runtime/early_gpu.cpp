#include "runtime/early_gpu.hpp"

#include "modules/gpu/gpu.hpp"

namespace heddle {

void EarlyGpu::build(const Config& config, HostThreads threads) {
  std::packaged_task task([&] { return std::make_shared<Gpu>(config, nullptr, threads); });
  gpu_ = task.get_future();
  task();
}

}  // namespace heddle
