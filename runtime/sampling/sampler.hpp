// Decides what a launch cost, after it has run untimed: as much as a like one did, or what some
// stretches of it suggest. Otherwise memory is turned back, and it runs again, timed.
#pragma once

#include <map>
#include <optional>

#include "runtime/sampling/launch_kinds.hpp"
#include "runtime/sampling/trial.hpp"

namespace heddle {

class Sampler {
 public:
  /// What it keeps of a launch until that has ended.
  struct Case {
    Sampling sampling;
    std::optional<LaunchShape> shape;  ///< Once it has run untimed to its end.
    bool is_cold = false;              ///< Its kernel has not run before.
  };

  /// Whether the launch can be run, taken back and run again with nobody the wiser, and does the
  /// same work without timing.
  bool can_sample(const Grid& grid) const;

  /// With an estimate, memory is as the launch left it. Without, it may be anywhere in the journal.
  std::optional<Estimate> estimate(const SurveyedLaunch& launch, Case& notes);
  /// After a launch without an estimate has been timed.
  void learn(const Grid& grid, const Statistics& statistics, Case& notes);

 private:
  struct Kernel {
    LaunchKinds kinds;
    std::optional<Work> undivided;  ///< The last launch whose stretches were timed in vain.
    uint64_t operations = 0;        ///< Of all its launches.
    unsigned failures = 0;          ///< Such launches in a row.
    bool depends_on_timing = false;
  };

  /// How many times the usual miss a guess may have. Those of many small launches mostly cancel.
  double leeway_for(const Work& work) const;
  void remember(Kernel& kernel, const LaunchShape& shape, const Estimate& measured,
                bool is_first) const;
  void count(Kernel& kernel, const Sampling& launch);

  std::map<CacheWarmer::Kernel, Kernel> kernels_;
  Sampling so_far_;  ///< Of the launches that could be sampled.
  bool has_estimated_ = false;
};

}  // namespace heddle
