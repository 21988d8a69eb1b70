// The registers of each stream that have a write on its way. Reads happen in issue order, so only
// read-after-write and write-after-write need checking.
#pragma once

#include <algorithm>
#include <vector>

#include "arch/program/operation.hpp"
#include "arch/state/lane_mask.hpp"
#include "support/working_set.hpp"

namespace heddle {

/// An operation whose result is on its way, or none.
class Producer {
 public:
  enum class Kind : uint8_t { memory, shuffle, execution, none };

  Producer() = default;
  Producer(Pc pc, Kind kind) : bits_(pc << kKindBits | static_cast<uint32_t>(kind)) {}

  Kind kind() const { return static_cast<Kind>(bits_ % (1U << kKindBits)); }
  bool is_none() const { return kind() == Kind::none; }
  /// kNoPc if there is none.
  Pc pc() const { return static_cast<int32_t>(bits_ << kRankBits) >> (kRankBits + kKindBits); }

  /// The first that is not none. It takes no branch, as no predictor could follow the operations.
  static Producer first_of(Producer a, Producer b, Producer c, Producer d) {
    constexpr uint32_t kRank = 1U << (32 - kRankBits);
    a.bits_ = std::min(std::min(a.bits_, b.bits_ | kRank),
                       std::min(c.bits_ | 2 * kRank, d.bits_ | 3 * kRank));
    return a;
  }

 private:
  static constexpr unsigned kKindBits = 2;  ///< The lowest.
  static constexpr unsigned kRankBits = 2;  ///< The highest, which only first_of() uses.

  uint32_t bits_ = ~uint32_t{0};
};

class Scoreboard {
 public:
  /// With `paired` streams, 2n and 2n + 1 are paths of one warp. Each then also waits for those of
  /// the other's writes that touch its own lanes.
  void reset(unsigned streams, unsigned rows, bool paired) {
    rows_ = rows;
    paired_ = paired;
    producers_.assign(size_t{streams} * rows, {});
    lanes_.resize(paired ? producers_.size() : 0);
  }

  /// An operation that `operation` has to wait for.
  Producer find_producer(unsigned stream, const Operation& operation, const LaneMask& lanes) const {
    const size_t hazards = operation.hazards().size();
    if (paired_ || hazards == 0 || hazards > operation.first_hazards.size()) [[unlikely]] {
      return search(stream, operation, lanes);
    }
    const Producer* own = producers_.data() + stream * rows_;
    const auto& [a, b, c, d] = operation.first_hazards;
    return Producer::first_of(own[a], own[b], own[c], own[d]);
  }

  void reserve(unsigned stream, const Operation& operation, Producer producer,
               const LaneMask& lanes) {
    const size_t first = stream * rows_;
    for (const Row row : operation.destinations()) {
      if (!row.is_scoreboarded()) continue;
      producers_[first + row.index()] = producer;
      if (paired_) lanes_[first + row.index()] = lanes;
    }
  }

  void release(unsigned stream, const Operation& operation) {
    Producer* own = producers_.data() + stream * rows_;
    for (const Row row : operation.destinations()) own[row.index()] = {};
  }

  void list_state(WorkingSet& set) const { set.add_elements(producers_); }

 private:
  [[gnu::noinline]] Producer search(unsigned stream, const Operation& operation,
                                    const LaneMask& lanes) const {
    for (const Row row : operation.hazards()) {
      const Producer own = producers_[stream * rows_ + row.index()];
      if (!own.is_none()) return own;
    }
    if (!paired_) return {};
    for (const Row row : operation.hazards()) {
      const size_t other = (stream ^ 1) * rows_ + row.index();
      if (!producers_[other].is_none() && lanes_[other].overlaps(lanes)) return producers_[other];
    }
    return {};
  }

  size_t rows_ = 0;
  bool paired_ = false;
  std::vector<Producer> producers_;
  std::vector<LaneMask> lanes_;
};

}  // namespace heddle
