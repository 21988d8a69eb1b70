// The calls that each lane of a warp is inside.
#pragma once

#include <cstddef>
#include <vector>

#include "arch/program/types.hpp"

namespace heddle {

class CallStack {
 public:
  struct Frame {
    Pc return_pc;
    Word frame_pointer;  ///< The caller's.
    Word stack_pointer;  ///< The caller's.
  };

  struct Lane {
    std::vector<Frame> frames;
    std::vector<Word> saved;  ///< The callers' registers that a callee may overwrite.

    /// What hardware would keep in the thread's stack for these.
    size_t bytes() const { return frames.size() * sizeof(Frame) + saved.size() * sizeof(Word); }
  };

  /// Where the lane's innermost call returns to. The lane must be inside a call.
  Pc return_pc(unsigned lane) const { return lanes_[lane].frames.back().return_pc; }

  Lane& of(unsigned lane) {
    if (lane >= lanes_.size()) lanes_.resize(lane + 1);
    return lanes_[lane];
  }

  void clear() { lanes_.clear(); }

 private:
  std::vector<Lane> lanes_;
};

}  // namespace heddle
