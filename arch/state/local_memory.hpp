// The private memory of a block's threads. Each thread's grows as its calls nest.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace heddle {

class LocalMemory {
 public:
  /// Gives each thread `bytes` zeroed bytes.
  void reset(unsigned threads, size_t bytes) {
    threads_.resize(threads);
    if (bytes == 0 && !is_used_) return;
    for (std::vector<std::byte>& memory : threads_) memory.assign(bytes, std::byte{0});
    is_used_ = bytes != 0;
  }

  /// The end of this span is the thread's stack pointer.
  std::span<std::byte> of(unsigned thread) { return threads_[thread]; }
  /// Moves the stack pointer. New bytes are zero.
  void resize(unsigned thread, size_t bytes) {
    threads_[thread].resize(bytes);
    is_used_ = true;
  }

 private:
  std::vector<std::vector<std::byte>> threads_;
  bool is_used_ = false;  ///< Most kernels have no local memory to clear.
};

}  // namespace heddle
