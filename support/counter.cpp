#include "support/counter.hpp"

#include <stdexcept>
#include <string>
#include <utility>

namespace heddle {

void CounterSet::attach(const CounterInfo& info, uint64_t* values, size_t count) {
  Family& family = families_.try_emplace(info.name, Family{info, count, {}}).first->second;
  if (family.count != count) {
    throw std::logic_error("counter declared with two sizes: " + std::string(info.name));
  }
  family.instances.push_back(values);
}

Statistics CounterSet::drain() {
  Statistics statistics;
  for (auto& [name, family] : families_) {
    std::vector<uint64_t> merged(family.count);
    for (uint64_t* values : family.instances) {
      for (size_t i = 0; i < family.count; ++i) {
        const uint64_t value = std::exchange(values[i], 0);
        merged[i] =
            family.info.merge == Merge::sum ? merged[i] + value : std::max(merged[i], value);
      }
    }
    statistics.add(family.info, merged.data(), merged.size());
  }
  return statistics;
}

}  // namespace heddle
