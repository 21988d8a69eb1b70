// A set of a scheduler's warp slots. Up to 64 slots, which is the usual case, it is one word.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <heddle/bits.hpp>
#include <vector>

namespace heddle {

class SlotSet {
 public:
  static constexpr unsigned kNone = ~0U;

  SlotSet() = default;
  explicit SlotSet(unsigned slots)
      : is_wide_(slots > 64), high_(is_wide_ ? ceil_div(slots, 64) - 1 : 0) {}

  bool has(unsigned slot) const { return slot < 64 ? (low_ >> slot & 1) != 0 : has_high(slot); }
  void insert(unsigned slot) { word(slot) |= uint64_t{1} << slot % 64; }
  void erase(unsigned slot) { word(slot) &= ~(uint64_t{1} << slot % 64); }

  bool empty() const { return is_wide_ ? first_from(0) == kNone : low_ == 0; }
  void clear() {
    low_ = 0;
    if (is_wide_) [[unlikely]] {
      std::fill(high_.begin(), high_.end(), 0);
    }
  }

  /// The sets must be of the same size.
  void operator&=(const SlotSet& other) {
    low_ &= other.low_;
    for (size_t i = 0; i < high_.size(); ++i) high_[i] &= other.high_[i];
  }

  /// A word has a bit for each of 64 slots.
  bool is_wide() const { return is_wide_; }
  uint64_t first_word() const { return low_; }
  void set_word(unsigned number, uint64_t slots) { word(64 * number) = slots; }

  /// The lowest member that is at least `from`, or kNone.
  unsigned first_from(unsigned from) const {
    if (from < 64 && low_ >> from != 0) [[likely]] {
      return from + std::countr_zero(low_ >> from);
    }
    return is_wide_ ? first_high_from(std::max(from, 64U)) : kNone;
  }

  /// The next member in round-robin order, starting at `from`, or kNone.
  unsigned round_robin(unsigned from) const {
    if (!is_wide_ && low_ != 0 && from < 64)
      return (from + std::countr_zero(std::rotr(low_, from))) % 64;
    const unsigned slot = first_from(from);
    return slot != kNone ? slot : first_from(0);
  }

  unsigned size() const {
    return is_wide_ ? count_below(64 * (high_.size() + 1)) : std::popcount(low_);
  }
  /// How many members are lower than `slot`.
  unsigned count_below(unsigned slot) const {
    return slot < 64 ? std::popcount(low_ & ~(~uint64_t{0} << slot)) : count_below_high(slot);
  }
  /// The member that has `rank` lower ones, or kNone.
  unsigned at(size_t rank) const {
    for (size_t first = 0; first <= 64 * high_.size(); first += 64) {
      for (const unsigned bit : SetBits(word(first))) {
        if (rank-- == 0) return first + bit;
      }
    }
    return kNone;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const unsigned slot : SetBits(low_)) visit(slot);
    for (unsigned i = 0; is_wide_ && i < high_.size(); ++i) {
      for (const unsigned bit : SetBits(high_[i])) visit(64 * (i + 1) + bit);
    }
  }

 private:
  uint64_t& word(unsigned slot) {
    if (slot < 64) [[likely]] {
      return low_;
    }
    return high_[slot / 64 - 1];
  }
  uint64_t word(unsigned slot) const { return const_cast<SlotSet&>(*this).word(slot); }

  [[gnu::noinline, gnu::cold]] bool has_high(unsigned slot) const {
    return slot / 64 <= high_.size() && (word(slot) >> slot % 64 & 1) != 0;
  }

  [[gnu::noinline, gnu::cold]] unsigned count_below_high(unsigned slot) const {
    unsigned count = 0;
    for (unsigned first = 0; first < slot; first += 64)
      count += std::popcount(word(first) & low_bits(slot - first));
    return count;
  }

  [[gnu::noinline]] unsigned first_high_from(unsigned from) const {
    uint64_t keep = ~low_bits(from % 64);
    for (size_t i = from / 64; i <= high_.size(); ++i, keep = ~uint64_t{0}) {
      if (const uint64_t bits = word(i * 64) & keep; bits != 0)
        return i * 64 + std::countr_zero(bits);
    }
    return kNone;
  }

  uint64_t low_ = 0;
  bool is_wide_ = false;
  std::vector<uint64_t> high_;
};

}  // namespace heddle
