// A queue of entries that each concern one line, in which those of a line are found quickly, the
// newest first. Entries are numbered from 1, and leave at the front without any bookkeeping: a link
// to a number before the front leads nowhere.
#pragma once

#include <heddle/arena.hpp>
#include <utility>

#include "arch/consistency/line_patch.hpp"

namespace heddle {

struct LineEntry {
  uint64_t number = 0;
  Line line = 0;
  uint64_t earlier_in_bucket = 0;
};

/// `Entry` derives from LineEntry. A reference holds until the next push().
template <class Entry>
class LineQueue {
 public:
  bool empty() const { return front_ == end_; }
  uint64_t first_number() const { return front_; }
  uint64_t next_number() const { return end_; }

  /// Only the number's low bits count.
  Entry& operator[](uint64_t number) { return ring_[number & mask_]; }
  Entry& front() { return (*this)[front_]; }
  void pop() { ++front_; }
  void clear() { front_ = end_; }

  /// These give null where there is none.
  Entry* newest_on(Line line) { return empty() ? nullptr : find(line, bucket_of(line)); }
  Entry* before(const Entry& entry) { return find(entry.line, entry.earlier_in_bucket); }

  /// The rest of the entry holds whatever was there before.
  Entry& push(Line line) {
    if (end_ - front_ == ring_.size()) [[unlikely]] {
      grow();
    }
    Entry& entry = (*this)[end_];
    static_cast<LineEntry&>(entry) = {end_, line, std::exchange(bucket_of(line), end_)};
    ++end_;
    return entry;
  }

 private:
  static constexpr size_t kBucketsPerEntry = 4;

  /// Goes back through a bucket, from the entry with that number on.
  Entry* find(Line line, uint64_t number) {
    for (; number >= front_; number = (*this)[number].earlier_in_bucket) {
      if ((*this)[number].line == line) return &(*this)[number];
    }
    return nullptr;
  }
  uint64_t& bucket_of(Line line) { return buckets_[fibonacci_hash(line) >> hash_shift_]; }

  [[gnu::noinline]] void grow() {
    ArenaVector<Entry> old(std::max<size_t>(2 * ring_.size(), 8), ring_.get_allocator());
    ring_.swap(old);
    mask_ = ring_.size() - 1;
    buckets_.assign(kBucketsPerEntry * ring_.size(), 0);
    hash_shift_ = std::countl_zero(uint64_t{buckets_.size() - 1});
    for (uint64_t number = front_; number < end_; ++number) {
      Entry& entry = (*this)[number] = old[number & (old.size() - 1)];
      entry.earlier_in_bucket = std::exchange(bucket_of(entry.line), number);
    }
  }

  uint64_t front_ = 1;
  uint64_t end_ = 1;
  uint64_t mask_ = 0;
  unsigned hash_shift_ = 0;
  ArenaVector<Entry> ring_;
  ArenaVector<uint64_t> buckets_;
};

}  // namespace heddle
