// Whether two pieces of one kernel's work should cost the same for each operation.
#pragma once

#include <span>

#include "arch/execution/survey.hpp"

namespace heddle {

inline double ratio(auto numerator, auto denominator) {
  return static_cast<double>(numerator) / static_cast<double>(denominator);
}

/// The part of the operations that would have to be others for the two mixes to agree.
double mix_distance(std::span<const uint64_t> a, std::span<const uint64_t> b);

/// By the mix of operations, the traffic for each, and the length of blocks. It is 1 where the
/// first of these may change the time by some per cent.
double distance(const Work& a, const Work& b);

struct Mixture {
  double share_of_first;  ///< Of the operations.
  double distance;
};

/// The mixture of two others that comes nearest to the work's mix of operations.
Mixture nearest_mixture(const Work& work, const Work& first, const Work& second);

/// How much a kernel's time has been seen to change with distance.
class Sensitivity {
 public:
  void learn(double distance, double expected, double measured);
  /// The usual error of a guess from that far away, as a fraction.
  double miss_at(double distance) const;

 private:
  double squared_miss_ = 0.02 * 0.02;  ///< At a distance of 1. The first value is assumed.
};

}  // namespace heddle
