// The lanes that a hardware warp and a logical warp have in common. A wide hardware warp has
// several segments; a narrow one is a single segment, which covers part of its logical warp.
#pragma once

#include "arch/state/grid.hpp"
#include "arch/state/warp.hpp"

namespace heddle {

class Segment {
 public:
  /// The segment that holds the hardware lane `lane`.
  Segment(const Warp& warp, unsigned lane)
      : width_(warp.grid->logical_width),
        first_thread_((warp.first_thread + lane) & ~(width_ - 1)),
        shift_(static_cast<int>(first_thread_) - static_cast<int>(warp.first_thread)),
        lanes_(to_hardware(LaneMask::first(width_)) & LaneMask::first(warp.grid->width)) {}

  /// The logical warp's number within the block, and that of its lane 0.
  unsigned logical_warp() const { return first_thread_ >> std::countr_zero(width_); }
  unsigned first_thread() const { return first_thread_; }
  /// A hardware lane's number minus the same lane's logical number.
  int shift() const { return shift_; }
  /// As hardware lanes.
  LaneMask lanes() const { return lanes_; }

  LaneMask to_logical(LaneMask hardware) const {
    hardware &= lanes_;
    return shift_ >= 0 ? hardware >> shift_ : hardware << -shift_;
  }
  LaneMask to_hardware(LaneMask logical) const {
    return shift_ >= 0 ? logical << shift_ : logical >> -shift_;
  }

 private:
  unsigned width_;
  unsigned first_thread_;
  int shift_;
  LaneMask lanes_;
};

/// Calls visit(segment) for each segment that holds any of `lanes`.
template <class Visit>
void for_each_segment(const Warp& warp, LaneMask lanes, const Visit& visit) {
  while (lanes.any()) {
    const Segment segment(warp, lanes.lowest());
    lanes -= segment.lanes();
    visit(segment);
  }
}

}  // namespace heddle
