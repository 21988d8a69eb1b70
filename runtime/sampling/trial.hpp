// A timed run of a launch from one of its legs on, which leaves nothing behind. It has a GPU of its
// own, with warm caches, and sees memory as it was when that leg began.
#pragma once

#include <functional>

#include "arch/execution/survey.hpp"
#include "runtime/sampling/cache_warmer.hpp"
#include "runtime/sampling/estimate.hpp"

namespace heddle {

/// A launch that has run untimed, to its end.
struct SurveyedLaunch {
  const Grid& grid;
  const Occupancy& occupancy;
  Survey& survey;
  const CacheWarmer& warmer;
  std::function<bool()> should_stop;
  Work work = sum_of(survey.legs());

  /// How many blocks the GPU holds at once.
  uint64_t wave() const { return uint64_t{occupancy.blocks_per_sm} * grid.environment.sm_count; }
};

/// Beyond this share of a launch, an exact figure is the better buy.
inline constexpr double kMostTimed = 0.5;

/// What a trial leaves out.
struct Excerpt {
  uint64_t skipped = 0;           ///< Of the leg's first blocks.
  unsigned blocks_on_one_sm = 0;  ///< If not 0, the GPU has a single SM, which holds so many.
};

class Trial {
 public:
  /// What it has done since it began.
  struct Reading {
    Estimate cost;
    uint64_t operations = 0;
    std::vector<uint64_t> executions;  ///< By Pc.
    std::vector<uint64_t> by_sm;       ///< Operations, for those SMs that have a block.
  };

  /// The launch cannot be sampled: it has faulted here, or the user has lost patience.
  struct Failure {};

  /// It adds the operations that it runs to `timed`.
  Trial(const SurveyedLaunch& launch, size_t leg, uint64_t& timed, Excerpt excerpt = {});
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  /// Until it has run so many operations in all, or to its end.
  void run_to(uint64_t operations);
  /// For so many more cycles, or to its end.
  void run_for(Cycle cycles);

  /// Whether the launch is still worth sampling after this trial has run so many in all.
  bool can_afford(double operations) const;

  const SurveyedLaunch& launch() const { return launch_; }
  uint64_t operations() const { return operations_; }
  Cycle cycles() const;
  bool has_ended() const { return has_ended_; }
  /// Whether blocks are still waiting for room.
  bool is_full() const;
  bool has_finished_block() const;
  /// The operations of the mean warp of each resident block, the oldest first.
  std::vector<double> progress_by_block() const;
  /// Those of the hindmost resident warp.
  uint64_t least_progress() const;
  /// As Reading::by_sm.
  std::vector<uint64_t> resident_by_sm() const;
  Reading read();

 private:
  void advance(Cycle cycles);

  const SurveyedLaunch& launch_;
  uint64_t& timed_;
  const uint64_t first_block_;
  Config config_;
  Occupancy occupancy_;
  Environment environment_;
  Grid grid_;
  Journal journal_;
  std::optional<Gpu> gpu_;
  KernelRun* run_ = nullptr;
  uint64_t operations_ = 0;
  bool has_ended_ = false;
};

}  // namespace heddle
