#include "support/working_set.hpp"

#include <algorithm>
#include <bit>

#include "support/prefetch.hpp"

namespace heddle {

void WorkingSet::add_bytes(const void* begin, size_t bytes) {
  if (bytes == 0) return;
  const auto address = std::bit_cast<uintptr_t>(begin);
  for (uintptr_t line = address / kHostLineBytes * kHostLineBytes; line < address + bytes;
       line += kHostLineBytes) {
    lines_.push_back(line);
  }
}

void WorkingSet::prefetch(size_t first, size_t last) const {
  last = std::min(last, lines_.size());
#pragma GCC unroll 4
  for (size_t i = first; i < last; ++i) prefetch_far(lines_[i]);
}

}  // namespace heddle
