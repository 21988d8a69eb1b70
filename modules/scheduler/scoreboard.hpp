// When each register of each stream can next be used. Reads happen in issue order, so only
// read-after-write and write-after-write need checking.
//
// Where a warp has two streams, each also waits for those of the other's writes that touch its own
// lanes.
#pragma once

#include "arch/program/lane_mask.hpp"
#include "arch/program/operation.hpp"
#include "modules/messages/stall.hpp"
#include "modules/messages/streams.hpp"
#include "support/arena.hpp"

namespace heddle {

/// A register's latest write: when it is usable, and what a wait for it is charged to.
class Write {
 public:
  /// No cycle reaches this. A write whose time is not yet known is usable somewhere beyond it.
  static constexpr Cycle kUnknown = Cycle{1} << 54;

  Write() : Write(0) {}
  explicit Write(Cycle usable_at, Stall cause = Stall::execution_dependency)
      : bits_(usable_at << 8 | static_cast<uint8_t>(cause)) {}

  /// Of two writes whose times are not known, one from a shared unit is taken to come after one
  /// from the scheduler's own, and otherwise the one that issued later.
  static Write pending_in_own_unit(Cycle issued_at) { return Write(kUnknown + issued_at); }
  static Write pending_in_shared_unit(Cycle issued_at, Stall cause) {
    return Write(2 * kUnknown + issued_at, cause);
  }

  Cycle usable_at() const { return bits_ >> 8; }
  Stall cause() const { return static_cast<Stall>(bits_ & 0xff); }
  bool comes_after(Write other) const { return bits_ > (other.bits_ | 0xff); }

 private:
  uint64_t bits_;
};

class Scoreboard {
 public:
  /// Of the writes that an operation depends on, the one that is usable last.
  struct Hazard {
    Write write;
    Pc producer = kNoPc;
  };

  explicit Scoreboard(const Streams& streams) : streams_(streams) {}

  /// Makes room for at least so many streams of so many rows, and keeps what it knows.
  void make_room(unsigned streams, unsigned rows);
  /// Gives the room back. No write may be pending.
  void clear();
  /// The stream has changed path.
  void set_lanes(StreamId stream, LaneMask lanes) {
    if (streams_.are_paired()) stream_lanes_[stream] = lanes;
  }

  Hazard find_hazard(StreamId stream, const Operation& operation) const {
    if (streams_.are_paired() | operation.summary.hazards_overflow) [[unlikely]] {
      return find_among_all_rows(stream, operation);
    }
    const size_t first = first_of(stream);
    Hazard last = hazard_at(first + operation.summary.hazards[0]);
#pragma GCC unroll 4
    for (const int32_t row : std::span(operation.summary.hazards).subspan<1>()) {
      last = later_of(last, first + row);
    }
    return last;
  }

  /// The operation at `pc` has issued.
  void reserve(StreamId stream, const Operation& operation, Pc pc, Write write) {
    Write* const writes = writes_.data();
    Pc* const producers = producers_.data();
    for_each_destination(stream, operation, [&](size_t index) {
      writes[index] = write;
      producers[index] = pc;
    });
    if (!streams_.are_paired()) return;
    for_each_destination(stream, operation,
                         [&](size_t index) { written_lanes_[index] = stream_lanes_[stream]; });
  }

  /// The time of a pending write has become known.
  void update(StreamId stream, const Operation& operation, Write write) {
    Write* const writes = writes_.data();
    for_each_destination(stream, operation, [&](size_t index) { writes[index] = write; });
  }

 private:
  /// Before each stream's rows lie the two that a RowSummary is padded with.
  static constexpr size_t kSpareRows = 2;
  static_assert(RowSummary::kNoHazard == -1 && RowSummary::kNoWrite == -2);

  size_t first_of(StreamId stream) const { return stream * stride_ + kSpareRows; }
  Hazard hazard_at(size_t index) const { return {writes_[index], producers_[index]}; }
  Hazard later_of(Hazard known, size_t index) const {
    const Hazard other = hazard_at(index);
    return other.write.comes_after(known.write) ? other : known;
  }
  /// Where the summary's short list does not name all the writes that count.
  Hazard find_among_all_rows(StreamId stream, const Operation& operation) const;

  template <class Visit>
  void for_each_destination(StreamId stream, const Operation& operation, const Visit& visit) const {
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

  const Streams streams_;
  unsigned stream_count_ = 0;
  size_t stride_ = 0;
  // By stream and row.
  ArenaVector<Write> writes_;
  ArenaVector<Pc> producers_;
  ArenaVector<LaneMask> written_lanes_;  ///< Only for paired streams, as is the next.

  ArenaVector<LaneMask> stream_lanes_;
};

}  // namespace heddle
