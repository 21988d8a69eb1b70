// The launches of one kernel that have been measured, as models for those that do like work.
//
// A kind is measured again now and then: more often after it has missed, and ever less often while
// it holds. How unlike a launch may be is learned too, from how well the kinds have foretold each
// other. All these misses are what the intervals of estimates come from.
//
// Launches that were charged at an early, rough mean cannot be charged again. So later ones make up
// the difference, each by no more than like launches differ anyway.
#pragma once

#include <optional>
#include <vector>

#include "arch/execution/survey.hpp"
#include "runtime/sampling/estimate.hpp"
#include "runtime/sampling/growth_law.hpp"
#include "runtime/sampling/likeness.hpp"

namespace heddle {

/// A launch's work, and how it lies on the GPU.
struct LaunchShape {
  Work work;
  uint64_t threads_per_block = 0;
  uint64_t wave = 0;  ///< Blocks that are resident at once.
  uint64_t sms = 0;

  /// What its time would follow, were it bound by memory, by its busiest SM, or by latency.
  std::array<double, 3> sizes() const;
};

class LaunchKinds {
 public:
  /// Nothing if such a launch is to be measured. Misses may be `leeway` times as wide as usual.
  std::optional<Estimate> estimate(const LaunchShape& launch, double leeway = 1);
  /// `share` is the kernel's part of the run so far.
  void learn(const LaunchShape& launch, const Estimate& measured, double leeway = 1,
             double share = 1);
  /// A kernel's first launch finds other caches than the rest, and counts in no later mean.
  void learn_first(const LaunchShape& launch, const Estimate& measured);

  /// By how much a kind misses a launch of its very work, as a fraction.
  double usual_miss() const;

 private:
  struct Kind {
    LaunchShape shape;
    Estimate cost;
    unsigned measurements = 1;  ///< In its mean. A first launch does not count.
    uint64_t gap = 0;           ///< In launches, from one measurement to the next,
    uint64_t left = 0;          ///< and until the next.
    uint64_t last_use = 0;
    // In cycles: what its mean has stood for, and by how much more it has since turned out to.
    double charged = 0;
    double owed = 0;
  };

  Kind* nearest(const LaunchShape& launch);
  bool stands_for(const Kind& kind, const LaunchShape& launch, double leeway) const;
  void add(const LaunchShape& launch, const Estimate& measured, uint64_t gap);
  void renew(Kind& kind, const LaunchShape& launch, const Estimate& measured, double expected,
             uint64_t gap, double share);
  Estimate scale(const Kind& kind, const LaunchShape& launch) const;

  std::vector<Kind> kinds_;
  uint64_t launches_ = 0;
  Sensitivity sensitivity_;
  GrowthLaw law_;
  double squared_misses_ = 0;  ///< Of kinds that were measured again.
  unsigned checks_ = 0;
};

}  // namespace heddle
