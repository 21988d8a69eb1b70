// When each register of each stream can next be used. Reads happen in issue order, so only
// read-after-write and write-after-write need checking.
//
// Where a warp has two streams, each also waits for those of the other's writes that touch its own
// lanes.
#pragma once

#include <bit>
#include <heddle/arena.hpp>
#include <heddle/lane_mask.hpp>

#include "arch/program/operation.hpp"
#include "modules/messages/stall.hpp"
#include "modules/messages/streams.hpp"

namespace heddle {

/// A register's latest write: when it is usable, and what a wait for it is charged to.
class Write {
 public:
  /// No cycle reaches this. A write whose time is not yet known is usable somewhere beyond it.
  static constexpr Cycle kUnknown = Cycle{1} << 54;

  Write() = default;
  explicit Write(Cycle usable_at, Stall cause = Stall::execution_dependency)
      : bits_(usable_at << 8 | (static_cast<uint8_t>(cause) ^ kUsualCause)) {}

  /// Of two writes whose times are not known, one from a shared unit is taken to come after one
  /// from the scheduler's own, and otherwise the one that issued later.
  static Write pending_in_own_unit(Cycle issued_at) { return Write(kUnknown + issued_at); }
  static Write pending_in_shared_unit(Cycle issued_at, Stall cause) {
    return Write(2 * kUnknown + issued_at, cause);
  }

  Cycle usable_at() const { return bits_ >> 8; }
  Stall cause() const { return static_cast<Stall>((bits_ & 0xf) ^ kUsualCause); }

  /// Writes are ordered by time, and then by a rank below 16.
  Write with_rank(unsigned rank) const { return std::bit_cast<Write>(bits_ + (rank << 4)); }
  unsigned rank() const { return bits_ >> 4 & 0xf; }
  friend Write later_of(Write a, Write b) {
    return std::bit_cast<Write>(a.bits_ > b.bits_ ? a.bits_ : b.bits_);
  }

 private:
  static constexpr auto kUsualCause = static_cast<uint8_t>(Stall::execution_dependency);
  static_assert(static_cast<unsigned>(Stall::memory_dependency) < 16 &&
                static_cast<unsigned>(Stall::shuffle_dependency) < 16 && kUsualCause < 16);

  uint64_t bits_ = 0;
};

class Scoreboard {
 public:
  /// Of the writes that an operation depends on, the one that is usable last. Of several, it is
  /// the first operand's.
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

  /// Only where a warp has two streams.
  LaneMask lanes(StreamId stream) const { return stream_lanes_[stream]; }

  Hazard find_hazard(StreamId stream, const Operation& operation) const {
    if (streams_.are_paired() | operation.summary.hazards_overflow) [[unlikely]] {
      return find_among_all_rows(stream, operation);
    }
    const auto& rows = operation.summary.hazards;
    const Write* const writes = writes_.data() + first_of(stream);
    Write last = writes[rows.back()];
#pragma GCC unroll 4
    for (unsigned rank = 1; rank < rows.size(); ++rank) {
      last = later_of(last, writes[rows.rbegin()[rank]].with_rank(rank));
    }
    return {last, producers_[first_of(stream) + rows.rbegin()[last.rank()]]};
  }

  /// The operation at `pc` has issued.
  void reserve(StreamId stream, const Operation& operation, Pc pc, Write write) {
    Write* const writes = writes_.data() + first_of(stream);
    Pc* const producers = producers_.data() + first_of(stream);
    for_each_destination(operation, [&](ptrdiff_t row) {
      writes[row] = write;
      producers[row] = pc;
    });
    if (streams_.are_paired()) [[unlikely]] {
      note_lanes(stream, operation);
    }
  }

  /// The time of a pending write has become known.
  void update(StreamId stream, const Operation& operation, Write write) {
    Write* const writes = writes_.data() + first_of(stream);
    for_each_destination(operation, [&](ptrdiff_t row) { writes[row] = write; });
  }

 private:
  /// Before each stream's rows lie the two that a RowSummary is padded with.
  static constexpr size_t kSpareRows = 2;
  static_assert(RowSummary::kNoHazard == -1 && RowSummary::kNoWrite == -2);

  size_t first_of(StreamId stream) const { return stream * stride_ + kSpareRows; }
  /// Where the summary's short list does not name all the writes that count.
  Hazard find_among_all_rows(StreamId stream, const Operation& operation) const;
  void note_lanes(StreamId stream, const Operation& operation);

  template <class Visit>
  static void for_each_destination(const Operation& operation, const Visit& visit) {
    if (!operation.summary.writes_overflow) [[likely]] {
      const auto [a, b] = operation.summary.writes;
      visit(a);
      visit(b);
      return;
    }
    for (const Row row : operation.destinations()) {
      if (row.is_scoreboarded()) visit(row.index());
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
