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
    thread_count_ = threads;
    threads_.resize(bytes != 0 ? threads : 0);
    for (std::vector<std::byte>& memory : threads_) memory.assign(bytes, std::byte{0});
  }

  /// The end of this span is the thread's stack pointer.
  std::span<std::byte> of(unsigned thread) {
    return threads_.empty() ? std::span<std::byte>() : threads_[thread];
  }
  /// Moves the stack pointer. New bytes are zero.
  void resize(unsigned thread, size_t bytes) {
    threads_.resize(thread_count_);
    threads_[thread].resize(bytes);
  }

 private:
  unsigned thread_count_ = 0;
  std::vector<std::vector<std::byte>> threads_;  ///< Empty while none has any, as in most kernels.
};

}  // namespace heddle
