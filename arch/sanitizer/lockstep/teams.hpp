// Which lanes of a logical warp the machine keeps in step: a team is a hardware warp, or a single
// lane if lanes that part never meet again.
#pragma once

#include <string>

#include "arch/execution/segment.hpp"
#include "arch/state/block.hpp"

namespace heddle::lockstep {

class Teams {
 public:
  explicit Teams(const Grid& grid);

  unsigned size() const { return size_; }
  /// The logical lanes that are in step with a hardware lane of the warp's running path.
  LaneMask in_step_with(const Warp& warp, unsigned lane) const {
    const Segment segment(warp, lane);
    return segment.to_logical(reconverges_ ? segment.lanes() : warp.path.lanes);
  }

  /// The finding for an operation that counts on more. `what` happened, and `remedy` helps.
  Finding finding(const Grid& grid, Pc pc, const std::string& what, const char* remedy) const;

 private:
  bool reconverges_;
  unsigned size_;
};

}  // namespace heddle::lockstep
