// The cost of some work, measured or scaled from a measurement.
#pragma once

#include "arch/state/grid.hpp"
#include "modules/gpu/gpu.hpp"

namespace heddle {

struct Estimate {
  double cycles = 0;  ///< After the launch's overhead.
  double error = 0;   ///< Half the width of their interval.
  Statistics counts;  ///< Without those of add_time.
  decltype(Profile::stalls) stalls;

  /// For `work` times as much, which takes `time` times as long.
  Estimate scaled(double work, double time) const;
  /// The same where SMs hold only that part of the warps.
  void scale_warp_cycles(double fullness);
  void operator+=(const Estimate& other);
  /// Of the slots of schedulers that had a warp.
  double share_of(Stall cause) const;

  /// Of a launch that ran alone, timed.
  static Estimate of(const Statistics& statistics, const Profile& profile);
  /// The counters of a launch, whose slots add up, and its timeline.
  Gpu::Counts as_launch(const Config& config) const;
};

/// What sampling has done for a launch.
struct Sampling {
  bool is_estimate = false;
  double error = 0;
  uint64_t operations = 0;
  uint64_t timed_operations = 0;

  void add_to(Statistics& statistics) const;
};

}  // namespace heddle
