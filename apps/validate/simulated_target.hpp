// A simulated GPU with the microbenchmarks' committed PTX, so that they run without nvcc.
#pragma once

#include "apps/validate/microbenchmarks/target.hpp"
#include "runtime/device.hpp"

namespace heddle::validate {

class SimulatedTarget final : public microbenchmarks::Target {
 public:
  SimulatedTarget(const Config& config, unsigned threads);

  microbenchmarks::Machine machine() const override;
  uint64_t allocate(uint64_t bytes) override;
  void write(uint64_t to, const void* from, size_t bytes) override;
  void read(uint64_t from, void* to, size_t bytes) override;
  /// A fault in the kernel is thrown.
  double launch(const std::string& kernel, const microbenchmarks::Shape& shape,
                const microbenchmarks::KernelArguments& arguments) override;

 private:
  Device device_;
  Module& module_;
};

}  // namespace heddle::validate
