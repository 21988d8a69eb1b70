// Random kernels whose results are known without Heddle. A seed gives a small program of nested
// branches, loops and calls; it is printed as PTX, and also run one thread at a time in C++.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace heddle::test {

struct RandomProgram;

struct RandomKernelOptions {
  unsigned statements = 40;  ///< Roughly, in the kernel; each function has a third as many.
  bool gotos = false;        ///< Jumps into and out of other statements, loops included.
  bool early_returns = true;
  bool calls = true;  ///< Direct, indirect and recursive; arguments in .param and in registers.
};

/// The kernel is `k(.param .u64 out, .param .u32 bias)`, for a grid and a block along x. Threads
/// share nothing, so every schedule gives the same result.
class RandomKernel {
 public:
  /// Thread t owns the words of `out` from t * kWordsPerThread on. They must start as zero.
  static constexpr unsigned kWordsPerThread = 12;

  explicit RandomKernel(uint32_t seed, const RandomKernelOptions& options = {});

  const std::string& ptx() const { return ptx_; }
  /// What `out` holds once `threads` threads have run.
  std::vector<uint32_t> expected(unsigned threads, uint32_t bias) const;

 private:
  std::shared_ptr<const RandomProgram> program_;
  std::string ptx_;
};

}  // namespace heddle::test
