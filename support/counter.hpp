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
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "support/account.hpp"
#include "support/statistics.hpp"

namespace heddle {

/// The counters of a machine, or of one part of it. What a part counts goes to the account that it
/// last billed. Counting pays nothing for that: the books are made up when the account changes.
class CounterSet : public InArena {
 public:
  explicit CounterSet(Arena* arena = nullptr);
  CounterSet(const CounterSet&) = delete;
  CounterSet& operator=(const CounterSet&) = delete;
  ~CounterSet();

  /// In the current arena. It lasts as long as the whole.
  CounterSet& add_part();

  // What is attached must stay where it is for as long as the whole is drained.
  void attach(const CounterInfo& info, uint64_t& value);
  /// There are `count` bins, or none while all are zero.
  void attach(const CounterInfo& info, SparseVector<uint64_t>& bins, size_t count);

  Account account() const { return account_; }
  void bill(Account account) {
    if (account != account_) [[unlikely]] {
      change_to(account);
    }
  }

  /// What `count` counts is no one launch's.
  void bill_all(const auto& count) {
    const Account own = account_;
    bill(common_account());
    count();
    bill(own);
  }

  /// From now on, it and its own parts are drained as so many copies of themselves. With 0 they are
  /// not even looked at.
  void count_as(uint32_t copies) { copies_ = copies; }

  // These are for the whole.

  /// A launch that runs alone can stand for all, and no part then has to change accounts.
  void set_common_account(Account account);

  /// Merges the counters of each account, and sets them back to zero. The common one is always
  /// there.
  std::map<Account, Statistics> drain_by_account();
  Statistics drain();

 private:
  struct Family;
  struct Run;
  struct Balances;
  struct Books;
  using Totals = std::map<Account, std::vector<uint64_t>>;

  explicit CounterSet(Books& books);
  void add_run(const CounterInfo& info, uint64_t* value, SparseVector<uint64_t>* bins,
               size_t count);
  Account common_account() const;
  void change_to(Account account);
  void drain_into(Totals& totals, uint64_t copies);
  void drain_values_into(std::vector<uint64_t>& total, uint64_t copies);
  void drain_balances_into(Totals& totals, uint64_t copies);

  Account account_{};
  uint32_t copies_ = 1;
  std::unique_ptr<Books> own_books_;  ///< Only the whole has any.
  Books& books_;
  Run* newest_ = nullptr;
  CounterSet* newest_part_ = nullptr;
  CounterSet* older_part_ = nullptr;    ///< Of the same set as this one.
  std::unique_ptr<Balances> balances_;  ///< Once it has changed accounts.
};

class Counter {
 public:
  Counter(CounterSet& set, std::string_view name, std::string_view unit, std::string_view help,
          Merge merge = Merge::sum) {
    set.attach({name, unit, help, merge}, value_);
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
      : last_(bins - 1) {
    set.attach({name, unit, help, Merge::sum, true}, bins_, bins);
  }
  Histogram(const Histogram&) = delete;
  Histogram& operator=(const Histogram&) = delete;

  void add(size_t bin, uint64_t amount = 1) { open_bins()[std::min(bin, last_)] += amount; }
  /// Adds one to bin_of(item) for each item.
  void add_each(const auto& items, const auto& bin_of) {
    uint64_t* const bins = open_bins();
    const size_t last = last_;
#pragma GCC unroll 4
    for (const auto item : items) ++bins[std::min<size_t>(bin_of(item), last)];
  }

 private:
  uint64_t* open_bins() {
    if (bins_.empty()) [[unlikely]] {
      bins_.resize(last_ + 1);
    }
    return bins_.data();
  }

  const size_t last_;
  SparseVector<uint64_t> bins_;
};

}  // namespace heddle
