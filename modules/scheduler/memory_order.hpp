// One warp's memory accesses that are in flight, for the operations that wait on them as a whole:
// fences, the waits for asynchronous groups, calls, and whatever follows an acquire.
#pragma once

#include <cstdint>
#include <heddle/arena.hpp>

#include "arch/program/operation.hpp"

namespace heddle {

struct LateEffect;

/// The asynchronous operations of one kind that a warp has in flight.
class Groups {
 public:
  /// Returns the number of the group that the operation joins.
  uint16_t add();
  void commit();
  void complete(uint16_t group);
  /// For Operation::offset of a wait.
  bool exceed(int64_t allowed) const {
    if (allowed < 0) return !committed_.empty() || uncommitted_ != 0;
    return committed_.size() > static_cast<size_t>(allowed);
  }

 private:
  void drop_finished();

  uint32_t uncommitted_ = 0;
  uint16_t oldest_ = 0;
  ArenaVector<uint32_t> committed_;  ///< How many in each group, from the oldest that has any.
};

class MemoryOrder {
 public:
  /// Whether it is a fence, or has a part in the groups of copies.
  static bool orders(const Operation& operation) {
    using enum AccessKind;
    const AccessKind kind = operation.access;
    return kind == fence || kind == async_copy || kind == async_commit || kind == async_wait;
  }

  /// Whether only fences wait for it, as for most accesses.
  static bool is_plain(const Operation& operation, const LateEffect* late) {
    return late == nullptr && !operation.acquires && operation.grouping == Grouping::none;
  }

  /// Returns the group that an asynchronous operation belongs to.
  uint16_t issue(const Operation& operation, const LateEffect* late) {
    accesses_ += is_fenced(operation);
    if (is_plain(operation, late)) return 0;
    results_ += brings_result(operation, late);
    acquires_ += acquires(operation, late);
    if (operation.grouping == Grouping::none) return 0;
    groups_.resize(static_cast<size_t>(Grouping::products));
    if (operation.access == AccessKind::async_commit) groups_[index(operation)].commit();
    return joins_group(operation) ? groups_[index(operation)].add() : 0;
  }

  void complete(const Operation& operation, const LateEffect* late, uint16_t group) {
    accesses_ -= is_fenced(operation);
    if (is_plain(operation, late)) return;
    results_ -= brings_result(operation, late);
    acquires_ -= acquires(operation, late);
    if (joins_group(operation)) groups_[index(operation)].complete(group);
  }

  /// Whether it must wait for a result that has yet to be computed at L2.
  bool awaits_l2(const Operation& operation) const {
    if (results_ != 0 && (operation.hands_over || operation.reads_only_at_issue())) return true;
    // A barrier passes an acquire on to other warps.
    return acquires_ != 0 &&
           (operation.pipe == Pipe::memory || operation.hands_over ||
            operation.is_barrier_or_gate() || operation.control == Control::collective);
  }
  bool has_late_results() const { return (results_ | acquires_) != 0; }

  bool holds_back(const Operation& operation) const {
    if (awaits_l2(operation)) return true;
    if (operation.access == AccessKind::fence) return accesses_ != 0;
    return operation.access == AccessKind::async_wait && !groups_.empty() &&
           groups_[index(operation)].exceed(operation.offset);
  }

 private:
  static size_t index(const Operation& operation) {
    return static_cast<size_t>(operation.grouping) - 1;
  }
  static bool joins_group(const Operation& operation) {
    return operation.grouping != Grouping::none && operation.access != AccessKind::async_commit &&
           operation.access != AccessKind::async_wait;
  }
  /// No fence waits for the work of Hopper's asynchronous units.
  static bool is_fenced(const Operation& operation) {
    return operation.access < AccessKind::bulk_copy;
  }
  static bool brings_result(const Operation& operation, const LateEffect* late) {
    return late != nullptr && operation.destination_count != 0;
  }
  static bool acquires(const Operation& operation, const LateEffect* late) {
    return operation.acquires &&
           (operation.access == AccessKind::fence || brings_result(operation, late));
  }

  uint32_t accesses_ = 0;
  uint32_t results_ = 0;
  uint32_t acquires_ = 0;
  ArenaVector<Groups> groups_;  ///< By Grouping. Most warps never have any.
};

}  // namespace heddle
