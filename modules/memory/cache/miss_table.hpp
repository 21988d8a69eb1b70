// Miss status holding registers: for each line, the sectors that are on their way, and who waits.
#pragma once

#include <bit>
#include <vector>

#include "modules/memory/common/pool.hpp"
#include "modules/memory/common/spread.hpp"
#include "modules/memory/messages/line_request.hpp"

namespace heddle {

template <class Waiter>
class MissTable {
  struct Wait {
    Waiter waiter;
    Sectors needs;
    Wait* next;
  };

 public:
  class Entry {
   public:
    Sectors pending() const { return pending_; }
    unsigned waiters() const { return waiters_; }

   private:
    friend MissTable;

    Line line_ = 0;
    Entry* next_ = nullptr;  ///< In the same bucket.
    Wait* first_ = nullptr;
    Wait** end_ = nullptr;
    uint32_t waiters_ = 0;
    Sectors pending_ = 0;
  };

  explicit MissTable(unsigned capacity) : buckets_(std::bit_ceil(capacity)), free_(capacity) {}

  bool full() const { return free_ == 0; }

  /// Null if nothing of the line is on its way.
  Entry* find(Line line) { return *slot_of(line); }

  /// Notes that `sectors` have been asked for. If `entry` is null, the table must not be full.
  Entry& expect(Entry* entry, Line line, Sectors sectors) {
    if (entry == nullptr) {
      --free_;
      entry = &(entries_.take() = {});
      entry->line_ = line;
      entry->end_ = &entry->first_;
      *slot_of(line) = entry;
    }
    entry->pending_ |= sectors;
    return *entry;
  }

  /// `needs` must be among the entry's pending sectors.
  void wait(Entry& entry, Sectors needs, const Waiter& waiter) {
    Wait& added = waits_.take() = {waiter, needs, nullptr};
    *entry.end_ = &added;
    entry.end_ = &added.next;
    ++entry.waiters_;
  }

  /// Expected sectors have arrived. Calls release(waiter) for each that has all it needs now,
  /// oldest first.
  template <class Release>
  void fill(Line line, Sectors sectors, const Release& release) {
    Entry** slot = slot_of(line);
    Entry& entry = **slot;
    for (entry.end_ = &entry.first_; *entry.end_ != nullptr;) {
      Wait& waiting = **entry.end_;
      waiting.needs &= ~sectors;
      if (waiting.needs != 0) {
        entry.end_ = &waiting.next;
        continue;
      }
      *entry.end_ = waiting.next;
      --entry.waiters_;
      release(waiting.waiter);
      waits_.give_back(waiting);
    }
    entry.pending_ &= ~sectors;
    if (entry.pending_ != 0) return;
    *slot = entry.next_;
    entries_.give_back(entry);
    ++free_;
  }

 private:
  /// The pointer to the line's entry, or the null that ends its bucket.
  Entry** slot_of(Line line) {
    Entry** slot = &buckets_[(fibonacci_hash(line) >> 32) * buckets_.size() >> 32];
    while (*slot != nullptr && (*slot)->line_ != line) slot = &(*slot)->next_;
    return slot;
  }

  std::vector<Entry*> buckets_;
  unsigned free_;
  Pool<Entry> entries_;
  Pool<Wait> waits_;
};

}  // namespace heddle
