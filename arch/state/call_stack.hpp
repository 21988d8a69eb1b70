// The calls that each lane of a warp is inside.
#pragma once

#include <vector>

#include "arch/state/types.hpp"

namespace heddle {

class CallStack {
 public:
  /// Where the lane's innermost call returns to. The lane must be inside a call.
  Pc return_pc(unsigned lane) const { return frames_[lane].back().return_pc; }

  void clear() { frames_.clear(); }

 private:
  struct Frame {
    Pc return_pc;
  };

  std::vector<std::vector<Frame>> frames_;
};

}  // namespace heddle
