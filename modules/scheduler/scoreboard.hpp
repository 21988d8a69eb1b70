// The registers of each stream that have a write on its way. Reads happen in issue order, so only
// read-after-write and write-after-write need checking.
#pragma once

#include <vector>

#include "arch/program/operation.hpp"
#include "arch/state/lane_mask.hpp"

namespace heddle {

class Scoreboard {
 public:
  /// With `paired` streams, 2n and 2n + 1 are paths of one warp. Each then also waits for those of
  /// the other's writes that touch its own lanes.
  void reset(unsigned streams, unsigned rows, bool paired) {
    rows_ = rows;
    paired_ = paired;
    producers_.assign(size_t{streams} * rows, kNoPc);
    lanes_.resize(paired ? producers_.size() : 0);
  }

  /// An operation that `operation` has to wait for, or kNoPc.
  Pc find_producer(unsigned stream, const Operation& operation, LaneMask lanes) const {
    const Pc* own = producers_.data() + size_t{stream} * rows_;
    for (const Row row : operation.hazards()) {
      if (own[row.index()] != kNoPc) return own[row.index()];
    }
    if (!paired_) return kNoPc;
    for (const Row row : operation.hazards()) {
      const size_t other = size_t{stream ^ 1} * rows_ + row.index();
      if (producers_[other] != kNoPc && lanes_[other].overlaps(lanes)) return producers_[other];
    }
    return kNoPc;
  }

  void reserve(unsigned stream, const Operation& operation, Pc pc, LaneMask lanes) {
    for (const Row row : operation.destinations()) {
      if (!row.is_scoreboarded()) continue;
      producers_[size_t{stream} * rows_ + row.index()] = pc;
      if (paired_) lanes_[size_t{stream} * rows_ + row.index()] = lanes;
    }
  }

  void release(unsigned stream, const Operation& operation) {
    for (const Row row : operation.destinations())
      producers_[size_t{stream} * rows_ + row.index()] = kNoPc;
  }

 private:
  unsigned rows_ = 0;
  bool paired_ = false;
  std::vector<Pc> producers_;
  std::vector<LaneMask> lanes_;
};

}  // namespace heddle
