// A timed GPU that another thread builds while this one loads the workload.
#pragma once

#include <future>
#include <memory>

namespace heddle {

class Config;
class Gpu;

class EarlyGpu {
 public:
  /// Nothing else may use SystemC, or fork, until it has been taken.
  void build(const Config& config);
  /// Waits for it, and throws what building it threw. Null if none was built, or after the first
  /// call.
  std::shared_ptr<Gpu> take() { return gpu_.valid() ? gpu_.get() : nullptr; }

 private:
  std::future<std::shared_ptr<Gpu>> gpu_;
};

}  // namespace heddle
