// What --sample has made of the cycles of a launch or a run, and the words in which views say so.
#pragma once

#include <cstdint>
#include <string>

#include "support/statistics.hpp"

namespace heddle {

struct Sampled {
  Sampled() = default;
  /// Without the counters of sampling, the interval is the cycles alone.
  explicit Sampled(const Statistics& statistics);

  bool is_estimate() const { return estimated_launches != 0; }
  /// "between 980 and 1,020".
  std::string interval() const;
  /// "between 980 and 1,020 cycles, from timing 12.5% of the work".
  std::string account() const;

  uint64_t cycles_low = 0;
  uint64_t cycles_high = 0;
  double timed_fraction = 0;
  uint64_t estimated_launches = 0;
};

/// As Sampled::is_estimate(), without the rest.
bool has_estimate(const Statistics& statistics);

}  // namespace heddle
