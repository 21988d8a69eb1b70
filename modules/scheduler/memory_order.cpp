#include "modules/scheduler/memory_order.hpp"

#include <utility>

namespace heddle {

void MemoryOrder::commit() {
  groups_.push_back(std::exchange(uncommitted_, 0));
  drop_finished_groups();
}

void MemoryOrder::complete_copy(uint16_t group) {
  const auto index = static_cast<uint16_t>(group - oldest_group_);
  --(index < groups_.size() ? groups_[index] : uncommitted_);
  drop_finished_groups();
}

void MemoryOrder::drop_finished_groups() {
  for (; !groups_.empty() && groups_.front() == 0; ++oldest_group_) groups_.erase(groups_.begin());
}

}  // namespace heddle
