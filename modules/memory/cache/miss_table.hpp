// Miss status holding registers: for each line, the sectors that are on their way, and who waits.
#pragma once

#include <bit>
#include <cstdint>
#include <heddle/arena.hpp>
#include <utility>

#include "modules/memory/common/spread.hpp"
#include "modules/memory/messages/line_request.hpp"

namespace heddle {

/// A hash table of entries, each with a list of waiters. Both link by index, to stay small: a busy
/// GPU has tens of thousands of misses outstanding. Most have one waiter, who lies in the entry.
template <class Waiter>
class MissTable {
  using EntryIndex = uint16_t;
  using WaitIndex = uint32_t;
  static constexpr EntryIndex kNoEntry = UINT16_MAX;
  static constexpr WaitIndex kNoWait = UINT32_MAX;

 public:
  /// A pointer to one holds until the next call of expect().
  class Entry {
   public:
    Sectors pending() const { return pending_; }
    unsigned waiters() const { return waiters_; }

   private:
    friend MissTable;

    Line line_ = 0;
    Waiter oldest_{};
    WaitIndex first_ = kNoWait;  ///< Of the others.
    WaitIndex last_ = kNoWait;
    uint32_t waiters_ = 0;
    EntryIndex next_ = kNoEntry;  ///< In the same bucket, or among the free ones.
    Sectors pending_ = 0;
    Sectors oldest_needs_ = 0;
  };

  /// `capacity` is less than 65,535.
  explicit MissTable(unsigned capacity)
      : capacity_(capacity), hash_shift_(64 - std::bit_width(4 * capacity - 1)) {}

  bool full() const { return size_ == capacity_; }

  /// Null if nothing of the line is on its way.
  Entry* find(Line line) {
    if (size_ == 0) return nullptr;
    const EntryIndex index = link_to(line);
    return index != kNoEntry ? &entries_[index] : nullptr;
  }

  /// Notes that `sectors` have been asked for. If `entry` is null, the table must not be full.
  Entry& expect(Entry* entry, Line line, Sectors sectors) {
    if (entry == nullptr) entry = &add(line);
    entry->pending_ |= sectors;
    return *entry;
  }

  /// `needs` must be one or more of the entry's pending sectors. Returns the table's copy of the
  /// waiter, which holds until the table next changes.
  Waiter& wait(Entry& entry, Sectors needs, const Waiter& waiter) {
    if (entry.waiters_++ == 0) {
      entry.oldest_needs_ = needs;
      return entry.oldest_ = waiter;
    }
    if (free_wait_ == kNoWait) [[unlikely]] {
      free_wait_ = waits_.size();
      waits_.emplace_back();
    }
    const WaitIndex index = free_wait_;
    free_wait_ = waits_[index].next;
    waits_[index].needs = needs;
    append(entry, index);
    return waits_[index].waiter = waiter;
  }

  /// Expected sectors have arrived. Calls release(waiter) for each that has all it needs now,
  /// oldest first.
  template <class Release>
  void fill(Line line, Sectors sectors, const Release& release) {
    EntryIndex& link = link_to(line);
    Entry& entry = entries_[link];
    const auto lets_go = [&](Sectors& needs, const Waiter& waiter) {
      needs &= ~sectors;
      if (needs != 0) return false;
      release(waiter);
      --entry.waiters_;
      return true;
    };
    if (entry.oldest_needs_ != 0) lets_go(entry.oldest_needs_, entry.oldest_);
    for (WaitIndex next = std::exchange(entry.first_, kNoWait); next != kNoWait;) {
      const WaitIndex index = std::exchange(next, waits_[next].next);
      Wait& waiting = waits_[index];
      if (lets_go(waiting.needs, waiting.waiter)) {
        waiting.next = std::exchange(free_wait_, index);
      } else {
        append(entry, index);
      }
    }
    entry.pending_ &= ~sectors;
    if (entry.pending_ != 0) return;
    const EntryIndex index = std::exchange(link, entry.next_);
    entry.next_ = std::exchange(free_entry_, index);
    --size_;
  }

 private:
  struct Wait {
    Waiter waiter{};
    WaitIndex next = kNoWait;  ///< For the same entry, or among the free ones.
    Sectors needs = 0;
  };

  EntryIndex& bucket_of(Line line) { return buckets_[fibonacci_hash(line) >> hash_shift_]; }

  /// What leads to the line's entry, or the kNoEntry that ends its bucket.
  EntryIndex& link_to(Line line) {
    EntryIndex* link = &bucket_of(line);
    while (*link != kNoEntry && entries_[*link].line_ != line) link = &entries_[*link].next_;
    return *link;
  }

  Entry& add(Line line) {
    if (free_entry_ == kNoEntry) [[unlikely]] {
      buckets_.resize(size_t{1} << (64 - hash_shift_), kNoEntry);
      free_entry_ = entries_.size();
      entries_.emplace_back();
    }
    const EntryIndex index = free_entry_;
    Entry& entry = entries_[index];
    free_entry_ = entry.next_;
    entry.line_ = line;
    entry.next_ = std::exchange(bucket_of(line), index);
    ++size_;
    return entry;
  }

  void append(Entry& entry, WaitIndex index) {
    (entry.first_ == kNoWait ? entry.first_ : waits_[entry.last_].next) = index;
    entry.last_ = index;
    waits_[index].next = kNoWait;
  }

  unsigned capacity_;
  unsigned hash_shift_;
  unsigned size_ = 0;
  EntryIndex free_entry_ = kNoEntry;
  WaitIndex free_wait_ = kNoWait;
  ArenaVector<EntryIndex> buckets_;
  ArenaVector<Entry> entries_;
  ArenaVector<Wait> waits_;
};

}  // namespace heddle
