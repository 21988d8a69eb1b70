#include "support/slab.hpp"

#include <algorithm>
#include <heddle/bits.hpp>

namespace heddle {
namespace {

constexpr auto kOffsets = [] {
  std::array<uint16_t, Slab::kLines> offsets{};
  for (size_t line = 0; line < offsets.size(); ++line) offsets[line] = line * kHostLineBytes;
  return offsets;
}();

}  // namespace

void* Slab::carve(size_t bytes, size_t alignment) {
  const size_t start = (used_ + alignment - 1) & -alignment;
  if (start + bytes > storage_->objects.size()) return nullptr;
  used_ = start + bytes;
  return &storage_->objects[start];
}

void Slab::want(const void* first, size_t bytes) {
  mark(offset_of(first) / kHostLineBytes, ceil_div(offset_of(first) + bytes, kHostLineBytes),
       false);
}

void Slab::set_aside(const void* first, size_t bytes) {
  mark(ceil_div(offset_of(first), kHostLineBytes), (offset_of(first) + bytes) / kHostLineBytes,
       true);
}

void Slab::mark(size_t first_line, size_t end_line, bool is_aside) {
  for (size_t line = first_line; line < end_line; line = line / 64 * 64 + 64) {
    const uint64_t bits = low_bits(std::min<size_t>(end_line - line, 64)) << line % 64;
    uint64_t& word = storage_->is_aside[line / 64];
    word = is_aside ? word | bits : word & ~bits;
  }
  settled_ = std::min<size_t>(settled_, first_line);
}

void Slab::list_lines() {
  const size_t end = ceil_div(used_, kHostLineBytes);
  if (settled_ == end) return;
  auto& list = storage_->list;
  size_t count = std::ranges::lower_bound(lines(), settled_ * kHostLineBytes) - lines().begin();
  while (count > 1 && list[count - 1] == list[count - 2]) --count;
  for (size_t first = settled_; first < end; first = first / 64 * 64 + 64) {
    const uint64_t wanted = ~storage_->is_aside[first / 64] >> first % 64;
    const size_t lines = std::min<size_t>(end - first, 64 - first % 64);
    // Wanted lines come in long runs.
    for (uint64_t rest = wanted & low_bits(lines); rest != 0; rest &= rest + (rest & -rest)) {
      const size_t from = std::countr_zero(rest);
      const size_t length = std::countr_one(rest >> from);
      std::copy_n(&kOffsets[first + from], length, &list[count]);
      count += length;
    }
  }
  for (; count % kLinesPerBatch != 0; ++count) list[count] = list[count - 1];
  listed_ = count;
  settled_ = end;
}

}  // namespace heddle
