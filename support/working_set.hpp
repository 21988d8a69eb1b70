// The host memory that some piece of work is about to use. Fetching it ahead takes a small part of
// the time that missing on it line by line would.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace heddle {

/// The memory is only ever prefetched, so it does no harm if it has since been freed.
class WorkingSet {
 public:
  void add_bytes(const void* begin, size_t bytes);

  template <class T>
  void add_object(const T& object) {
    add_bytes(&object, sizeof object);
  }
  template <class T>
  void add_elements(const std::vector<T>& elements) {
    add_bytes(elements.data(), elements.size() * sizeof(T));  // NOLINT(*-pointer-conversion)
  }

  void clear() { lines_.clear(); }
  /// In lines of the host's cache.
  size_t size() const { return lines_.size(); }

  /// Prefetches the lines from `first` up to `last`, as far as there are any.
  void prefetch(size_t first, size_t last) const;

 private:
  /// They count from the set's own address, which halves the list. That reaches the whole heap.
  std::vector<int32_t> lines_;
};

}  // namespace heddle
