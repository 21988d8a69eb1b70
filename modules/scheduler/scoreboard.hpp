// When each register of each stream can next be used. Reads happen in issue order, so only
// read-after-write and write-after-write need checking.
#pragma once

#include <algorithm>
#include <utility>

#include "arch/program/lane_mask.hpp"
#include "arch/program/operation.hpp"
#include "support/arena.hpp"
#include "support/bits.hpp"

namespace heddle {

/// A register's latest write.
class Write {
 public:
  enum class Kind : uint8_t { execution, shuffle, memory };

  static constexpr Kind kind_of(Pipe pipe) {
    if (pipe == Pipe::memory) return Kind::memory;
    return pipe == Pipe::shuffle ? Kind::shuffle : Kind::execution;
  }

  Write() = default;
  static Write usable_at(Cycle cycle, Kind kind = Kind::execution) {
    return Write(static_cast<uint64_t>(kind) << kCycleBits | cycle);
  }
  /// Its time is not yet known.
  static Write pending_since(Cycle cycle, Kind kind) {
    return Write(usable_at(cycle, kind).bits_ | kPending);
  }

  bool is_pending() const { return bits_ >= kPending; }
  Kind kind() const { return static_cast<Kind>((bits_ & ~kPending) >> kCycleBits); }
  /// While it is pending, a time that never comes, and the later the later it issued.
  Cycle usable() const { return bits_ & (kPending | low_bits(kCycleBits)); }
  /// The same for arithmetic. For any other write, a time that never comes.
  Cycle usable_if_arithmetic() const { return bits_; }

 private:
  static constexpr unsigned kCycleBits = 61;
  static constexpr uint64_t kPending = uint64_t{1} << 63;

  explicit Write(uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = 0;
};

class Scoreboard {
 public:
  /// Of the writes that an operation depends on, the one that is usable last.
  struct Hazard {
    Write write;
    Pc producer = kNoPc;
  };

  /// With `paired` streams, 2n and 2n + 1 are paths of one warp. Each then also waits for those of
  /// the other's writes that touch its own lanes.
  void reset(unsigned streams, unsigned rows, bool paired) {
    stride_ = kSpareRows + rows;
    paired_ = paired;
    writes_.assign(streams * stride_, {});
    producers_.resize(writes_.size());
    lanes_.resize(paired ? writes_.size() : 0);
  }

  /// The quick answer: when the operation can issue, if it depends only on arithmetic. If not, or
  /// if there is no quick way to tell, a time that never comes.
  Cycle arithmetic_usable_at(unsigned stream, const Operation& operation) const {
    if (paired_ | operation.summary.hazards_overflow) return ~Cycle{0};
    const Write* own = writes_.data() + first_of(stream);
    Cycle last = 0;
#pragma GCC unroll 4
    for (const int32_t row : operation.summary.hazards) {
      const Cycle usable = own[row].usable_if_arithmetic();
      last = usable > last ? usable : last;
    }
    return last;
  }

  Hazard find_hazard(unsigned stream, const Operation& operation, const LaneMask& lanes) const {
    size_t last = first_of(stream) + RowSummary::kNoHazard;
    const auto consider = [&](size_t index) {
      last = writes_[index].usable() > writes_[last].usable() ? index : last;
    };
    if (!paired_ && !operation.summary.hazards_overflow) {
#pragma GCC unroll 4
      for (const int32_t row : operation.summary.hazards) consider(first_of(stream) + row);
    } else {
      for (const Row row : operation.hazards()) {
        if (!row.is_scoreboarded()) continue;
        consider(first_of(stream) + row.index());
        const size_t other = first_of(stream ^ 1) + row.index();
        if (paired_ && lanes_[other].overlaps(lanes)) consider(other);
      }
    }
    return {writes_[last], producers_[last]};
  }

  /// The operation at `pc` has issued.
  void reserve(unsigned stream, const Operation& operation, Pc pc, Write write,
               const LaneMask& lanes) {
    Write* const writes = writes_.data();
    Pc* const producers = producers_.data();
    for_each_destination(stream, operation, [&](size_t index) {
      writes[index] = write;
      producers[index] = pc;
    });
    if (!paired_) return;
    for_each_destination(stream, operation, [&](size_t index) { lanes_[index] = lanes; });
  }

  /// The time of a pending write has become known.
  void update(unsigned stream, const Operation& operation, Write write) {
    Write* const writes = writes_.data();
    for_each_destination(stream, operation, [&](size_t index) { writes[index] = write; });
  }

 private:
  /// Before each stream's rows lie the two that a RowSummary is padded with.
  static constexpr size_t kSpareRows = 2;
  static_assert(RowSummary::kNoHazard == -1 && RowSummary::kNoWrite == -2);

  size_t first_of(unsigned stream) const { return stream * stride_ + kSpareRows; }

  template <class Visit>
  void for_each_destination(unsigned stream, const Operation& operation, const Visit& visit) const {
    const size_t first = first_of(stream);
    if (!operation.summary.writes_overflow) [[likely]] {
      const auto [a, b] = operation.summary.writes;
      visit(first + a);
      visit(first + b);
      return;
    }
    for (const Row row : operation.destinations()) {
      if (row.is_scoreboarded()) visit(first + row.index());
    }
  }

  size_t stride_ = 0;
  bool paired_ = false;
  ArenaVector<Write> writes_;
  ArenaVector<Pc> producers_;
  ArenaVector<LaneMask> lanes_;
};

}  // namespace heddle
