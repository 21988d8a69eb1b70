// The variants of calls that a program uses if it has a default stream for each thread.
#pragma once

#include <utility>

#include "apps/cudart/abi.hpp"

namespace heddle::cudart {

/// Whether the call in progress came by such a name.
inline bool& is_per_thread() {
  thread_local bool flag = false;
  return flag;
}

/// The stream that the call in progress means.
inline Stream meant(Stream stream) {
  if (stream != Stream{} && stream != kAwaitedStream) return stream;
  return is_per_thread() ? kPerThreadStream : kLegacyStream;
}

/// Only as many of the words count as the function has arguments.
template <class... Words>
Error call_per_thread(void* function, Words... words) {
  const bool before = std::exchange(is_per_thread(), true);
  const Error error = reinterpret_cast<Error (*)(Words...)>(function)(words...);
  is_per_thread() = before;
  return error;
}

}  // namespace heddle::cudart

/// Defines `name` as the variant of `plain`. On x86-64, cudaMemset3DAsync takes the most words.
#define HEDDLE_PER_THREAD_VARIANT(name, plain)                                                     \
  CUDA_API [[gnu::weak]] Error name(                                                               \
      uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g,   \
      uintptr_t h, uintptr_t i, uintptr_t j, uintptr_t k, uintptr_t l, uintptr_t m) {              \
    return call_per_thread(reinterpret_cast<void*>(plain), a, b, c, d, e, f, g, h, i, j, k, l, m); \
  }
