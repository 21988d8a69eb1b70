// The order that synchronisation gives to the teams of each logical warp of one block.
//
// Unlike the sanitizer's, it errs on the side of order: whoever acquires learns of every release in
// its warp, whatever the address, since the word may have gone round through any other thread.
#pragma once

#include <cstdint>
#include <vector>

#include "arch/sanitizer/lockstep/teams.hpp"

namespace heddle::lockstep {

/// Teams are named by any of their threads.
class TeamClocks {
 public:
  using Time = uint32_t;

  void reset(const Grid& grid, const Teams& teams);

  Time now() const { return now_; }
  /// Whether the thread's whole warp has met since `time`.
  bool has_met_since(unsigned thread, Time time) const { return time < met_at_[thread / width_]; }
  /// Whether what `other` did at `time` comes before what `thread`, of the same warp, does next.
  bool precedes(unsigned other, Time time, unsigned thread) const {
    return time < known_[row_of(thread) + other % width_ / team_size_];
  }

  void release(unsigned thread) { released_at_[thread / team_size_] = ++now_; }
  void acquire(unsigned thread);
  /// `members` are lanes of the thread's warp.
  void meet(unsigned thread, LaneMask members);

 private:
  size_t row_of(unsigned thread) const { return size_t{thread / team_size_} * teams_per_warp_; }

  unsigned width_ = 1;
  unsigned team_size_ = 1;
  unsigned teams_per_warp_ = 1;
  Time now_ = 0;
  std::vector<Time> met_at_;       ///< By warp.
  std::vector<Time> released_at_;  ///< By team.
  /// For each team, a row with a time for each team of its warp: what that did before is past.
  std::vector<Time> known_;
};

}  // namespace heddle::lockstep
