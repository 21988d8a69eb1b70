// One warp's memory accesses that are in flight, for the operations that wait on them as a whole:
// fences, and the waits of asynchronous copies.
#pragma once

#include <cstdint>
#include <vector>

#include "arch/program/operation.hpp"

namespace heddle {

class MemoryOrder {
 public:
  /// Returns the group that an asynchronous copy belongs to.
  uint16_t issue(const Operation& operation) {
    ++accesses_;
    if (operation.access < AccessKind::async_copy) return 0;
    if (operation.access == AccessKind::async_copy) ++uncommitted_;
    const auto open_group = static_cast<uint16_t>(oldest_group_ + groups_.size());
    if (operation.access == AccessKind::async_commit) commit();
    return open_group;
  }

  void complete(const Operation& operation, uint16_t group) {
    --accesses_;
    if (operation.access == AccessKind::async_copy) complete_copy(group);
  }

  bool holds_back(const Operation& operation) const {
    if (operation.access == AccessKind::fence) return accesses_ != 0;
    if (operation.access != AccessKind::async_wait) return false;
    if (operation.offset < 0) return !groups_.empty() || uncommitted_ != 0;
    return groups_.size() > static_cast<size_t>(operation.offset);
  }

 private:
  void commit();
  void complete_copy(uint16_t group);
  void drop_finished_groups();

  uint32_t accesses_ = 0;
  uint32_t uncommitted_ = 0;
  uint16_t oldest_group_ = 0;
  /// Copies in flight in each committed group, from the oldest that has any.
  std::vector<uint32_t> groups_;
};

}  // namespace heddle
