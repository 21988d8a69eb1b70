// A timed GPU that is built before its device, while another thread loads the workload.
#pragma once

#include <future>
#include <memory>

#include "support/host_threads.hpp"

namespace heddle {

class Config;
class Gpu;

class EarlyGpu {
 public:
  /// An error is kept for the first timed launch, which is where a run without this would meet it.
  void build(const Config& config, HostThreads threads);
  /// Null if none was built, or after the first call.
  std::shared_ptr<Gpu> take() { return gpu_.valid() ? gpu_.get() : nullptr; }

 private:
  std::future<std::shared_ptr<Gpu>> gpu_;
};

}  // namespace heddle
