// The registers of each stream that have a write on its way. Reads happen in issue order, so only
// read-after-write and write-after-write need checking.
#pragma once

#include <vector>

#include "arch/program/operation.hpp"
#include "arch/state/lane_mask.hpp"
#include "support/branchless.hpp"
#include "support/working_set.hpp"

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
    const size_t hazards = operation.hazards().size();
    if (paired_ || hazards == 0 || hazards > operation.first_hazards.size()) [[unlikely]] {
      return search(stream, operation, lanes);
    }
    // A fixed number of steps without branches, since no predictor could follow the operations.
    const Pc* own = producers_.data() + stream * rows_;
    Pc producer = kNoPc;
#pragma GCC unroll 4
    for (size_t i = operation.first_hazards.size(); i-- > 0;) {
      const Pc pending = own[operation.first_hazards[i]];
      producer = either(pending == kNoPc, producer, pending);
    }
    return producer;
  }

  void reserve(unsigned stream, const Operation& operation, Pc pc, LaneMask lanes) {
    const size_t first = stream * rows_;
    for (const Row row : operation.destinations()) {
      if (!row.is_scoreboarded()) continue;
      producers_[first + row.index()] = pc;
      if (paired_) lanes_[first + row.index()] = lanes;
    }
  }

  void release(unsigned stream, const Operation& operation) {
    Pc* own = producers_.data() + stream * rows_;
    for (const Row row : operation.destinations()) own[row.index()] = kNoPc;
  }

  void list_state(WorkingSet& set) const { set.add_elements(producers_); }

 private:
  Pc search(unsigned stream, const Operation& operation, LaneMask lanes) const {
    for (const Row row : operation.hazards()) {
      const Pc own = producers_[stream * rows_ + row.index()];
      if (own != kNoPc) return own;
    }
    if (!paired_) return kNoPc;
    for (const Row row : operation.hazards()) {
      const size_t other = (stream ^ 1) * rows_ + row.index();
      if (producers_[other] != kNoPc && lanes_[other].overlaps(lanes)) return producers_[other];
    }
    return kNoPc;
  }

  size_t rows_ = 0;
  bool paired_ = false;
  std::vector<Pc> producers_;
  std::vector<LaneMask> lanes_;
};

}  // namespace heddle
