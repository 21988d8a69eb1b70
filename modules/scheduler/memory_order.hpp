// One warp's memory accesses that are in flight, for the operations that wait on them as a whole:
// fences, the waits of asynchronous copies, calls, and whatever follows an acquire.
#pragma once

#include <cstdint>
#include <heddle/arena.hpp>

#include "arch/program/operation.hpp"

namespace heddle {

struct LateEffect;

class MemoryOrder {
 public:
  /// Whether it is a fence, or has a part in the groups of copies.
  static bool orders(const Operation& operation) {
    using enum AccessKind;
    const AccessKind kind = operation.access;
    return kind == fence || kind == async_copy || kind == async_commit || kind == async_wait;
  }

  /// Returns the group that an asynchronous copy belongs to.
  uint16_t issue(const Operation& operation, const LateEffect* late) {
    ++accesses_;
    results_ += brings_result(operation, late);
    acquires_ += acquires(operation, late);
    if (operation.access == AccessKind::async_commit) commit();
    if (operation.access != AccessKind::async_copy) return 0;
    ++uncommitted_;
    return static_cast<uint16_t>(oldest_group_ + groups_.size());
  }

  void complete(const Operation& operation, const LateEffect* late, uint16_t group) {
    --accesses_;
    results_ -= brings_result(operation, late);
    acquires_ -= acquires(operation, late);
    if (operation.access == AccessKind::async_copy) complete_copy(group);
  }

  /// Whether it must wait for a result that has yet to be computed at L2.
  bool awaits_l2(const Operation& operation) const {
    if (results_ != 0 && (operation.hands_over || operation.reads_only_at_issue())) return true;
    // A barrier passes an acquire on to other warps.
    return acquires_ != 0 &&
           (operation.pipe == Pipe::memory || operation.hands_over ||
            operation.control == Control::barrier || operation.control == Control::collective);
  }
  bool has_late_results() const { return (results_ | acquires_) != 0; }

  bool holds_back(const Operation& operation) const {
    if (awaits_l2(operation)) return true;
    if (operation.access == AccessKind::fence) return accesses_ != 0;
    if (operation.access != AccessKind::async_wait) return false;
    if (operation.offset < 0) return !groups_.empty() || uncommitted_ != 0;
    return groups_.size() > static_cast<size_t>(operation.offset);
  }

 private:
  static bool brings_result(const Operation& operation, const LateEffect* late) {
    return late != nullptr && operation.destination_count != 0;
  }
  static bool acquires(const Operation& operation, const LateEffect* late) {
    return operation.acquires &&
           (operation.access == AccessKind::fence || brings_result(operation, late));
  }

  void commit();
  void complete_copy(uint16_t group);
  void drop_finished_groups();

  uint32_t accesses_ = 0;
  uint32_t results_ = 0;
  uint32_t acquires_ = 0;
  uint32_t uncommitted_ = 0;
  uint16_t oldest_group_ = 0;
  /// Copies in flight in each committed group, from the oldest that has any.
  ArenaVector<uint32_t> groups_;
};

}  // namespace heddle
