#include "support/counter.hpp"

#include <stdexcept>
#include <string>
#include <utility>

namespace heddle {

void CounterSet::attach(const CounterInfo& info, uint64_t* values, size_t count) {
  Family& family = family_of(info, count);
  if (family.merged.size() != count) {
    throw std::logic_error("counter declared with two sizes: " + std::string(info.name));
  }
  instances_.push_back({values, &family});
}

/// Each SM declares the same counters in the same order, so the table is seldom searched.
CounterSet::Family& CounterSet::family_of(const CounterInfo& info, size_t count) {
  Family* previous = instances_.empty() ? nullptr : instances_.back().family;
  Family* guess = previous != nullptr ? previous->successor : nullptr;
  if (guess != nullptr && guess->info.name == info.name) return *guess;
  const auto [place, is_new] = families_.try_emplace(info.name, Family{info, {}});
  if (is_new) place->second.merged.resize(count);
  if (previous != nullptr) previous->successor = &place->second;
  return place->second;
}

Statistics CounterSet::drain() {
  for (const auto& [values, family] : instances_) {
    for (size_t i = 0; i < family->merged.size(); ++i) {
      const uint64_t value = std::exchange(values[i], 0);
      uint64_t& merged = family->merged[i];
      merged = family->info.merge == Merge::sum ? merged + value : std::max(merged, value);
    }
  }
  Statistics statistics;
  for (auto& [name, family] : families_) {
    statistics.add(family.info, family.merged.data(), family.merged.size());
    std::ranges::fill(family.merged, 0);
  }
  return statistics;
}

}  // namespace heddle
