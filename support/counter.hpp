// A counter is declared once, as a member of the unit that counts:
//
//   Counter flushes_{counters(), "fetch.flushes", "flushes", "Buffers emptied by a branch"};
//
// Counters of the same name, such as one per SM, merge. The record, the CSV file and the reference
// page all follow from the declaration.
#pragma once

#include <algorithm>
#include <cstdint>
#include <heddle/arena.hpp>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/statistics.hpp"

namespace heddle {

/// Knows every counter of one machine.
class CounterSet {
 public:
  explicit CounterSet(Arena* arena = nullptr) : instances_(ArenaAllocator<Instance>(arena)) {}

  /// `values` must stay where it is for as long as drain() is called.
  void attach(const CounterInfo& info, uint64_t* values, size_t count);

  /// Merges all counters and sets them back to zero.
  Statistics drain();

 private:
  struct Family {
    CounterInfo info;
    std::vector<uint64_t> merged;
    Family* successor = nullptr;  ///< The one that was last attached right after it.
  };
  struct Instance {
    uint64_t* values;
    Family* family;
  };

  Family& family_of(const CounterInfo& info, size_t count);

  std::unordered_map<std::string_view, Family> families_;
  ArenaDeque<Instance> instances_;  ///< In the order of their making, and so of their addresses.
};

class Counter {
 public:
  Counter(CounterSet& set, std::string_view name, std::string_view unit, std::string_view help,
          Merge merge = Merge::sum) {
    set.attach({name, unit, help, merge}, &value_, 1);
  }
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;

  void operator++() { ++value_; }
  void operator+=(uint64_t amount) { value_ += amount; }
  /// For counters that merge by Merge::max.
  void raise_to(uint64_t level) { value_ = std::max(value_, level); }
  uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0;
};

/// An array of counters. Its help says what a bin is; the last bin takes all that lies beyond.
class Histogram {
 public:
  Histogram(CounterSet& set, std::string_view name, size_t bins, std::string_view unit,
            std::string_view help)
      : bins_(bins) {
    set.attach({name, unit, help, Merge::sum, true}, bins_.data(), bins);
  }
  Histogram(const Histogram&) = delete;
  Histogram& operator=(const Histogram&) = delete;

  void add(size_t bin, uint64_t amount = 1) { bins_[std::min(bin, bins_.size() - 1)] += amount; }

 private:
  SparseVector<uint64_t> bins_;
};

}  // namespace heddle
