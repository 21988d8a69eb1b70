// Which branch is to blame for each lane of a warp that sits out while others run.
#pragma once

#include <cstdint>
#include <heddle/arena.hpp>
#include <heddle/lane_mask.hpp>

#include "arch/program/types.hpp"

namespace heddle {

struct Profile;

class IdleLanes {
 public:
  void reset(LaneMask running);

  LaneMask running() const { return running_; }

  /// Other lanes run from now on, after the warp's `operations`-th operation. `branch` has just
  /// parted them, or is kNoPc; then those that stop take the blame of those that start.
  void change(LaneMask running, LaneMask live, Pc branch, uint64_t operations, Profile& profile);

 private:
  struct Group {
    LaneMask lanes;
    Pc branch;
  };

  LaneMask running_;
  uint64_t charged_ = 0;  ///< Operations up to here are in the profile.
  ArenaVector<Group> groups_;
};

}  // namespace heddle
