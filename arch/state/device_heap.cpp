#include "arch/state/device_heap.hpp"

#include <algorithm>

#include "arch/state/global_memory.hpp"
#include "support/bits.hpp"

namespace heddle {

constexpr uint64_t kGranule = 16;

bool DeviceHeap::set_capacity(uint64_t bytes) {
  if (base_ != 0) return false;
  capacity_ = bytes;
  return true;
}

Address DeviceHeap::allocate(uint64_t bytes, uint64_t alignment) {
  if (bytes > capacity_ || alignment > capacity_) return 0;
  if (base_ == 0) {
    base_ = memory_.allocate(capacity_, "device heap");
    holes_[base_] = capacity_;
  }
  bytes = round_up(std::max<uint64_t>(bytes, 1), kGranule);
  for (const auto& hole : holes_) {
    const auto [start, length] = hole;
    const Address block = round_up(start, std::max(alignment, kGranule));
    const Address end = start + length;
    if (block + bytes > end) continue;
    holes_.erase(start);
    if (block > start) holes_[start] = block - start;
    if (block + bytes < end) holes_[block + bytes] = end - block - bytes;
    used_[block] = bytes;
    return block;
  }
  return 0;
}

bool DeviceHeap::free(Address block) {
  auto freed = used_.extract(block);
  if (!freed) return false;
  const auto hole = holes_.insert(std::move(freed)).position;
  const auto merge_with_next = [&](auto first) {
    const auto next = std::next(first);
    if (next == holes_.end() || first->first + first->second != next->first) return;
    first->second += next->second;
    holes_.erase(next);
  };
  merge_with_next(hole);
  if (hole != holes_.begin()) merge_with_next(std::prev(hole));
  return true;
}

void DeviceHeap::reset() {
  memory_.free(base_);
  base_ = 0;
  used_.clear();
  holes_.clear();
}

}  // namespace heddle
