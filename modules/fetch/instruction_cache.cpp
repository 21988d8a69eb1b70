#include "modules/fetch/instruction_cache.hpp"

#include <algorithm>

#include "modules/messages/code_line.hpp"

namespace heddle {

inline Address* InstructionCache::set_of(Address line_address) {
  return &lines_[static_cast<uint32_t>(line_address / kCodeLineBytes) % sets_ * ways_];
}

bool InstructionCache::search(Address line_address) {
  if (lines_.empty()) return false;
  Address* set = set_of(line_address);
  Address* way = set;
  while (*way != line_address) {
    if (++way == set + ways_) return false;
  }
  for (; way != set; --way) *way = way[-1];
  *set = latest_ = line_address;
  return true;
}

void InstructionCache::fill(Address line_address) {
  lines_.resize(size_t{sets_} * ways_, ~Address{0});
  Address* set = set_of(line_address);
  std::copy_backward(set, set + ways_ - 1, set + ways_);
  *set = latest_ = line_address;
}

}  // namespace heddle
