// The reconvergence stack that a gang of warps shares (Fung and Aamodt, HPCA 2011). An entry has a
// mask for each member, and says which of them run next.
//
// Each warp still has its own reconvergence policy, which moves its lanes; this stack only holds
// warps back until the others have come to the same place. Warps that wait are no matter to a
// correct program, so it cannot change an answer. It remains to see that none waits for ever.
#pragma once

#include <span>
#include <vector>

#include "arch/state/warp.hpp"

namespace heddle {

class SharedStack {
 public:
  struct Entry {
    std::vector<LaneMask> lanes;  ///< By member.
    Position join;
  };

  void add(const Warp& member);
  /// Forgets every branch, so that any member can run.
  void unwind() { entries_.resize(1); }

  /// Pops the entries whose lanes have all joined or exited. The bottom one has every lane.
  std::span<const Entry> settle();
  /// The member stands in the entry, and has a path that has not reached the join.
  bool can_run(const Entry& entry, unsigned member) const;
  /// Some of its lanes there are at a barrier or a collective.
  bool is_blocked(const Entry& entry, unsigned member) const {
    return members_[member]->waiting.overlaps(entry.lanes[member]);
  }

  /// The `lanes` of the entry at `level` have run a branch whose sides meet at `join`.
  void branch(size_t level, std::vector<LaneMask> lanes, Position join);

 private:
  void push(std::vector<LaneMask> lanes, Position join);

  std::vector<const Warp*> members_;
  std::vector<Entry> entries_{1};
};

}  // namespace heddle
