#include "support/working_set.hpp"

#include <algorithm>
#include <bit>

#include "support/prefetch.hpp"

namespace heddle {
namespace {

uintptr_t line_of(const void* address) {
  return std::bit_cast<uintptr_t>(address) / kHostLineBytes;
}

}  // namespace

void WorkingSet::add_bytes(const void* begin, size_t bytes) {
  if (bytes == 0) return;
  const uintptr_t last = line_of(static_cast<const char*>(begin) + bytes - 1);
  for (uintptr_t line = line_of(begin); line <= last; ++line) {
    const auto distance = static_cast<int32_t>(line - line_of(this));
    if (lines_.empty() || lines_.back() != distance) lines_.push_back(distance);
  }
}

void WorkingSet::prefetch(size_t first, size_t last) const {
  last = std::min(last, lines_.size());
  // The list is as cold as what it names, and is read too slowly for the host to see the pattern.
  constexpr uintptr_t kListBytesAhead = 3 * kHostLineBytes;
  const auto list = std::bit_cast<uintptr_t>(lines_.data());
  for (uintptr_t at = first * sizeof(int32_t); at < last * sizeof(int32_t); at += kHostLineBytes) {
    heddle::prefetch(list + at + kListBytesAhead);
  }
  const uintptr_t origin = line_of(this) * kHostLineBytes;
#pragma GCC unroll 4
  for (size_t i = first; i < last; ++i) prefetch_far(origin + lines_[i] * kHostLineBytes);
}

}  // namespace heddle
