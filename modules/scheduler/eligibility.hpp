// Which of the ready warps the policy is shown. Usually all, but for two rules.
//
// A cap on active warps (static wavefront limiting; Rogers et al., MICRO 2012) admits only the
// oldest few, passing over those that wait for other warps or have exited. Warps that share a
// stack are admitted together.
//
// Neither the cap nor a policy that prefers old warps may let a spinning warp starve the one that
// it waits for. So every scheduler.yield_after_polls polls a spinner becomes the youngest for the
// cap, and if a ready warp got no turn meanwhile, it gives way for as long as it spins.
#pragma once

#include <heddle/arena.hpp>
#include <heddle/slot_set.hpp>

#include "modules/scheduler/compaction/compactor.hpp"
#include "modules/scheduler/spin_detector.hpp"
#include "modules/scheduler/warp_table.hpp"

namespace heddle {

class Eligibility {
 public:
  Eligibility(const Config& config, const WarpTable& table, const Compactor* compactor);

  void add(unsigned warp);
  void remove(unsigned warp) {
    if (cap_ != 0) std::erase(by_age_, warp);
  }
  /// The poll's result is in its registers. `lane`, the first that took part, read `address`.
  void note_poll(StreamId id, const Operation& poll, unsigned lane, Address address, Cycle now);

  /// If not, every candidate may issue.
  bool is_restricted() const { return is_restricted_; }
  bool has_cap() const { return cap_ != 0; }
  /// Those of the `candidates` that the cap admits.
  const SlotSet& within_cap(const SlotSet& candidates);
  /// Those that give way count only if no other is ready, and then in turn.
  const SlotSet& without_spinners(const SlotSet& candidates);
  /// Whether the cap alone left none, when last asked.
  bool is_throttled() const { return is_throttled_; }

 private:
  struct Progress {
    SpinDetector spin;
    Cycle polling_since = 0;       ///< When its present round of polls began.
    Cycle seen_ready_at = kNever;  ///< When it was first seen ready after so many `operations`.
    uint64_t operations = 0;
  };

  /// Whether another warp has been ready, and issued nothing, throughout the spinner's round.
  bool finds_starved_warp(unsigned spinner, Cycle now);
  void admit(unsigned warp, const SlotSet& candidates, SlotSet& admitted) const;

  const unsigned cap_;  ///< 0 is none.
  bool is_restricted_;
  bool is_throttled_ = false;
  const uint64_t polls_per_round_;
  const WarpTable& table_;
  const Compactor* const compactor_;  ///< Null if warps are not packed.
  ArenaVector<Progress> progress_;    ///< By warp, from the first poll on.
  ArenaVector<unsigned> by_age_;      ///< Kept only under a cap.
  ArenaVector<unsigned> giving_way_;  ///< Spinning warps that starved another, the latest last.
  SlotSet counted_;                   ///< The first warps of the gangs that the cap has let in.
  SlotSet active_;
  SlotSet preferred_;
};

}  // namespace heddle
