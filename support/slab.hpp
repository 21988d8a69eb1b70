// One piece of an arena, which knows the lines of the host's cache that are worth prefetching in
// it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "support/prefetch.hpp"

namespace heddle {

class Slab {
 public:
  static constexpr size_t kLines = 512;
  static constexpr size_t kLinesPerBatch = 16;

  /// The list lies beside the objects, where the host finds it without another page.
  struct Storage {
    std::array<uint64_t, kLines / 64> is_aside{};
    std::array<uint16_t, kLines> list;
    std::array<std::byte, kLines * kHostLineBytes> objects;
  };

  explicit Slab(Storage& storage) : storage_(&storage) {}

  Storage* storage() const { return storage_; }
  bool holds(const void* place) const { return offset_of(place) < used_; }
  /// Null if it has no room. `alignment` is a power of two.
  void* carve(size_t bytes, size_t alignment);

  /// Every line that the range reaches. Those that are newly carved are wanted anyway.
  void want(const void* first, size_t bytes);
  /// Every line that the range fills.
  void set_aside(const void* first, size_t bytes);

  /// Brings lines() up to date.
  void list_lines();
  /// The offsets of the wanted lines in Storage::objects, in whole batches: the last is repeated to
  /// fill one.
  std::span<const uint16_t> lines() const { return {storage_->list.data(), listed_}; }

 private:
  size_t offset_of(const void* place) const {
    return std::bit_cast<uintptr_t>(place) - std::bit_cast<uintptr_t>(storage_->objects.data());
  }
  void mark(size_t first_line, size_t end_line, bool is_aside);

  Storage* storage_;
  uint16_t used_ = 0;  ///< In bytes.
  uint16_t listed_ = 0;
  uint16_t settled_ = 0;  ///< The list is right for the lines before this one.
};

}  // namespace heddle
