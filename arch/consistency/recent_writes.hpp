// What the latest writes at L2 have overwritten, so that a load can see memory as it was a while
// ago.
#pragma once

#include "arch/consistency/line_queue.hpp"
#include "arch/consistency/line_store.hpp"

namespace heddle {

/// Times are those from which a write can be seen in an SM.
class RecentWrites {
 public:
  /// Call it before the write. Times must not fall.
  void remember(Line line, ByteMask mask, Cycle seen_from, LineStore& memory) {
    if (seen_from <= earliest_load_) return;
    Write& write = writes_.push(line);
    write.seen_from = seen_from;
    write.before.mask = mask;
    memory.read(line, mask, write.before.bytes);
    regions_ |= Regions::of(line);
  }

  /// No load will come before `cycle`.
  void forget_until(Cycle cycle) {
    earliest_load_ = cycle;
    while (!writes_.empty() && writes_.front().seen_from <= cycle) writes_.pop();
    if (writes_.empty()) regions_ = {};
  }

  Regions regions() const { return regions_; }

  /// Calls visit(before) for each write to the line that is not yet seen at `now`, the latest
  /// first.
  template <class Visit>
  void for_each_unseen(Line line, Cycle now, const Visit& visit) {
    for (const Write* write = writes_.newest_on(line); write != nullptr && write->seen_from > now;
         write = writes_.before(*write)) {
      visit(write->before);
    }
  }

 private:
  struct Write : LineEntry {
    Cycle seen_from = 0;
    LinePatch before{};
  };

  Cycle earliest_load_ = 0;
  Regions regions_;
  LineQueue<Write> writes_;
};

}  // namespace heddle
