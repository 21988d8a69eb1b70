#include "support/counter.hpp"

#include <span>
#include <stdexcept>
#include <string>
#include <utility>

namespace heddle {

/// The counters of one name.
struct CounterSet::Family {
  CounterInfo info;
  uint32_t size;
  uint32_t place;               ///< In an account's totals.
  Family* successor = nullptr;  ///< The one that was last attached right after it.
};

/// Values that lie side by side, in a part and in the totals, as a unit's counters mostly do.
struct CounterSet::Run {
  uint64_t* first;  ///< Or else they are the `bins`.
  SparseVector<uint64_t>* bins;
  Run* older;  ///< In the same part.
  uint32_t size;
  uint32_t place : 31;
  bool is_sum : 1;

  /// None if all are known to be zero.
  std::span<uint64_t> values() const { return bins != nullptr ? *bins : std::span(first, size); }

  bool leads_to(const Run& next) const {
    return bins == nullptr && next.bins == nullptr && is_sum == next.is_sum &&
           first + size == next.first && place + size == next.place;
  }
  void merge(uint64_t& into, uint64_t value, uint64_t copies = 1) const {
    into = is_sum ? into + value * copies : std::max(into, value);
  }
};

/// Each has a number for every value of the part.
struct CounterSet::Balances {
  std::vector<uint64_t> booked;  ///< Sums run on, as a timeline reads them.
  std::map<Account, std::vector<uint64_t>> by_account;
};

struct CounterSet::Books {
  explicit Books(Arena* arena) : runs(ArenaAllocator<Run>(arena)) {}

  /// Each SM declares the same counters in the same order, so the table is seldom searched.
  Family& family_of(const CounterInfo& info, uint32_t count) {
    Family* guess = latest != nullptr ? latest->successor : nullptr;
    if (guess != nullptr && guess->info.name.size() == info.name.size() &&
        (guess->info.name.data() == info.name.data() || guess->info.name == info.name))
      return *(latest = guess);
    const auto [place, is_new] = families.try_emplace(info.name, Family{info, count, size});
    if (is_new) {
      size += count;
      blank.add(info, std::vector<uint64_t>(count));
    }
    if (latest != nullptr) latest->successor = &place->second;
    return *(latest = &place->second);
  }

  std::map<std::string_view, Family> families;
  Family* latest = nullptr;
  uint32_t size = 0;  ///< Of an account's totals.
  Statistics blank;   ///< Its values lie as those do.
  ArenaDeque<Run> runs;
  std::vector<std::unique_ptr<CounterSet>> parts;
  Account common{};
};

CounterSet::CounterSet(Arena* arena)
    : own_books_(std::make_unique<Books>(arena)), books_(*own_books_) {}

CounterSet::CounterSet(Books& books) : books_(books) {}

CounterSet::~CounterSet() = default;

CounterSet& CounterSet::add_part() {
  CounterSet& part = *books_.parts.emplace_back(new CounterSet(books_));
  part.older_part_ = std::exchange(newest_part_, &part);
  return part;
}

void CounterSet::attach(const CounterInfo& info, uint64_t& value) {
  add_run(info, &value, nullptr, 1);
}

void CounterSet::attach(const CounterInfo& info, SparseVector<uint64_t>& bins, size_t count) {
  add_run(info, nullptr, &bins, count);
}

void CounterSet::add_run(const CounterInfo& info, uint64_t* value, SparseVector<uint64_t>* bins,
                         size_t count) {
  const Family& family = books_.family_of(info, count);
  if (family.size != count) {
    throw std::logic_error("counter declared with two sizes: " + std::string(info.name));
  }
  const Run run{value, bins, newest_, family.size, family.place, info.merge == Merge::sum};
  if (newest_ != nullptr && newest_->leads_to(run)) {
    newest_->size += run.size;
  } else {
    newest_ = &books_.runs.emplace_back(run);
  }
}

Account CounterSet::common_account() const { return books_.common; }

void CounterSet::set_common_account(Account account) { books_.common = account; }

void CounterSet::change_to(Account account) {
  if (!balances_) {
    balances_ = std::make_unique<Balances>();
    for (const Run* each = newest_; each != nullptr; each = each->older)
      balances_->booked.resize(balances_->booked.size() + each->size);
  }
  std::vector<uint64_t>& balance = balances_->by_account[std::exchange(account_, account)];
  balance.resize(balances_->booked.size());
  size_t start = 0;
  for (const Run* each = newest_; each != nullptr; start += each->size, each = each->older) {
    for (size_t at = start; uint64_t& value : each->values()) {
      each->merge(balance[at], each->is_sum ? value - std::exchange(balances_->booked[at], value)
                                            : std::exchange(value, 0));
      ++at;
    }
  }
}

void CounterSet::drain_into(Totals& totals, uint64_t copies) {
  copies *= copies_;
  if (copies == 0) return;
  if (balances_) {
    drain_balances_into(totals, copies);
  } else if (newest_ != nullptr) {
    // Nearly always there is one account.
    const auto first = totals.begin();
    drain_values_into(
        (first->first == account_ ? first : totals.try_emplace(account_, books_.size).first)
            ->second,
        copies);
  }
  for (CounterSet* part = newest_part_; part != nullptr; part = part->older_part_)
    part->drain_into(totals, copies);
}

void CounterSet::drain_values_into(std::vector<uint64_t>& total, uint64_t copies) {
  for (const Run* each = newest_; each != nullptr; each = each->older) {
    const Run run = *each;
    uint64_t* into = &total[run.place];
    for (uint64_t& value : run.values()) run.merge(*into++, std::exchange(value, 0), copies);
    if (run.bins != nullptr) run.bins->clear();
  }
}

void CounterSet::drain_balances_into(Totals& totals, uint64_t copies) {
  change_to(account_);
  for (const auto& [account, balance] : balances_->by_account) {
    std::vector<uint64_t>& total = totals.try_emplace(account, books_.size).first->second;
    size_t start = 0;
    for (const Run* each = newest_; each != nullptr; start += each->size, each = each->older) {
      const std::span<uint64_t> values = each->values();
      for (size_t i = 0; i < values.size(); ++i)
        each->merge(total[each->place + i], balance[start + i], copies);
      std::ranges::fill(values, 0);
    }
  }
  balances_.reset();
}

std::map<Account, Statistics> CounterSet::drain_by_account() {
  Totals totals;
  totals.try_emplace(books_.common, books_.size);
  drain_into(totals, 1);

  std::map<Account, Statistics> all;
  for (auto& [account, total] : totals) all.emplace(account, books_.blank.with(std::move(total)));
  return all;
}

Statistics CounterSet::drain() {
  Statistics all;
  for (const auto& [account, statistics] : drain_by_account()) all += statistics;
  return all;
}

}  // namespace heddle
