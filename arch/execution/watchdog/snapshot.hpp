// A moment in a rehearsal, to which the block may come back.
#pragma once

#include <vector>

#include "arch/execution/watchdog/checkpoint.hpp"
#include "arch/execution/watchdog/slice.hpp"

namespace heddle::watchdog {

class Snapshot {
 public:
  explicit Snapshot(Block& block);

  /// Whether every lane now stands where it stood, inside the same calls.
  bool has_same_places();
  /// Whether the cells in the slice now hold what they held. It needs has_same_places().
  bool has_same_values(const Slice& slice, Cell first_local);

 private:
  bool has_same_places(Warp& warp);

  Block& block_;
  std::vector<WarpState> warps_;
  std::vector<std::vector<StackEntry>> entries_;
  LocalMemory local_;
};

}  // namespace heddle::watchdog
