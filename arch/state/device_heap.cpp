#include "arch/state/device_heap.hpp"

#include <algorithm>
#include <heddle/bits.hpp>

#include "arch/state/global_memory.hpp"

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
    add_hole(base_, base_ + capacity_);
  }
  bytes = round_up(std::max<uint64_t>(bytes, 1), kGranule);
  alignment = std::max(alignment, kGranule);
  const Address start = first_fit(bytes, alignment);
  if (start == 0) return 0;
  const Address block = round_up(start, alignment);
  const Address end = take_hole(start);
  add_hole(start, block);
  add_hole(block + bytes, end);
  used_[block] = bytes;
  return block;
}

bool DeviceHeap::free(Address block) {
  const auto freed = used_.extract(block);
  if (!freed) return false;
  Address start = block;
  Address end = block + freed.mapped();
  if (holes_.contains(end)) end = take_hole(end);
  if (auto before = holes_.lower_bound(block); before != holes_.begin()) {
    --before;
    if (before->first + before->second == block) take_hole(start = before->first);
  }
  add_hole(start, end);
  return true;
}

Address DeviceHeap::first_fit(uint64_t bytes, uint64_t alignment) const {
  Address lowest = 0;
  for (auto size = holes_by_size_.lower_bound(bytes); size != holes_by_size_.end(); ++size) {
    for (const Address start : size->second) {
      if (lowest != 0 && start > lowest) break;
      if (round_up(start, alignment) + bytes <= start + size->first) lowest = start;
    }
  }
  return lowest;
}

void DeviceHeap::add_hole(Address start, Address end) {
  if (start == end) return;
  holes_[start] = end - start;
  holes_by_size_[end - start].insert(start);
}

Address DeviceHeap::take_hole(Address start) {
  const uint64_t bytes = holes_.extract(start).mapped();
  const auto size = holes_by_size_.find(bytes);
  size->second.erase(start);
  if (size->second.empty()) holes_by_size_.erase(size);
  return start + bytes;
}

void DeviceHeap::reset() {
  memory_.free(base_);
  base_ = 0;
  used_.clear();
  holes_.clear();
  holes_by_size_.clear();
}

}  // namespace heddle
