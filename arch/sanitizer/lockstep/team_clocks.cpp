#include "arch/sanitizer/lockstep/team_clocks.hpp"

#include <algorithm>
#include <array>

namespace heddle::lockstep {

void TeamClocks::reset(const Grid& grid, const Teams& teams) {
  width_ = grid.logical_width;
  team_size_ = teams.size();
  teams_per_warp_ = width_ / team_size_;
  now_ = 0;
  met_at_.assign(ceil_div(grid.threads_per_block, width_), 0);
  released_at_.assign(met_at_.size() * teams_per_warp_, 0);
  known_.assign(released_at_.size() * teams_per_warp_, 0);
}

void TeamClocks::acquire(unsigned thread) {
  Time* row = &known_[row_of(thread)];
  const Time* released = &released_at_[size_t{thread / width_} * teams_per_warp_];
  for (unsigned team = 0; team < teams_per_warp_; ++team) {
    row[team] = std::max(row[team], released[team]);
  }
}

void TeamClocks::meet(unsigned thread, LaneMask members) {
  ++now_;
  if (members.contains(LaneMask::first(width_))) {
    met_at_[thread / width_] = now_;
    return;
  }
  const unsigned first_thread = thread - thread % width_;
  std::array<Time, kMaxLanes> joint{};
  for (const unsigned lane : members) {
    const Time* row = &known_[row_of(first_thread + lane)];
    for (unsigned team = 0; team < teams_per_warp_; ++team) {
      joint[team] = std::max(joint[team], row[team]);
    }
    joint[lane / team_size_] = now_;
  }
  for (const unsigned lane : members) {
    std::copy_n(joint.begin(), teams_per_warp_, &known_[row_of(first_thread + lane)]);
    // If one member releases later on, it speaks for all.
    release(first_thread + lane);
  }
}

}  // namespace heddle::lockstep
