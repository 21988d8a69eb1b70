// A GPU as the microbenchmarks see it. main.cu puts the CUDA runtime behind this interface, and
// `heddle validate` a simulated device with the committed PTX.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "arguments.hpp"

namespace microbenchmarks {

struct Machine {
  unsigned sm_count = 0;
  unsigned threads_per_sm = 0;
  uint64_t shared_bytes_per_sm = 0;
  uint64_t l2_bytes = 0;
  /// Multiplies the work of the runs that the host times, whose clock is coarse on a real GPU.
  unsigned scale = 1;
};

struct Shape {
  unsigned blocks = 1;
  unsigned threads = 32;
  uint64_t shared_bytes = 0;
};

class Target {
 public:
  virtual ~Target() = default;

  virtual Machine machine() const = 0;

  /// Zeroed. It lasts as long as the target.
  virtual uint64_t allocate(uint64_t bytes) = 0;
  virtual void write(uint64_t to, const void* from, size_t bytes) = 0;
  virtual void read(uint64_t from, void* to, size_t bytes) = 0;

  /// Runs a kernel of kernels.cu to its end, and returns the seconds that it took.
  virtual double launch(const std::string& kernel, const Shape& shape,
                        const KernelArguments& arguments) = 0;
};

}  // namespace microbenchmarks
