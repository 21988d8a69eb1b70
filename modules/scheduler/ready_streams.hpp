// The streams that have their instruction and its operands, or will have them within a few cycles,
// and which of them have room in their pipe.
//
// Most operations follow closely on arithmetic, so this is where streams spend their lives. It is
// all bit masks: a cycle takes the same few steps however many streams become ready in it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <heddle/arena.hpp>
#include <heddle/slot_set.hpp>
#include <utility>

#include "arch/program/operation.hpp"
#include "modules/messages/back_end.hpp"

namespace heddle {

/// A count of the streams that are ready, and of those that are about to be.
struct Census {
  unsigned ready = 0;
  unsigned for_memory = 0;  ///< These two are among the ready ones.
  unsigned for_shuffle = 0;
  unsigned dependent = 0;  ///< On arithmetic.
};

class ReadyStreams {
 public:
  /// A stream is expected fewer than so many cycles ahead.
  static constexpr Cycle kHorizon = 32;

  explicit ReadyStreams(unsigned streams)
      : candidates_(streams), others_(ceil_div(streams, 64) - 1) {}

  /// `is_dependent` says that it has to wait, for arithmetic.
  void expect(unsigned stream, Pipe pipe, Cycle cycle, bool is_dependent) {
    Group& group = group_of(stream);
    const uint64_t bit = bit_of(stream);
    group.by_pipe[index(pipe)] |= bit;
    group.arriving[cycle % kHorizon] |= bit;
    group.dependent |= bit & all_if(is_dependent);
  }

  bool is_dependent(unsigned stream) { return (group_of(stream).dependent & bit_of(stream)) != 0; }

  /// Whether it is ready or still expected.
  void withdraw(unsigned stream) {
    Group& group = group_of(stream);
    const uint64_t others = ~bit_of(stream);
    group.ready &= others;
    group.dependent &= others;
    for (uint64_t& streams : group.by_pipe) streams &= others;
    for (uint64_t& streams : group.arriving) streams &= others;
  }

  /// Finds the candidates of `now`. No cycle in which a stream is expected may be left out. Calls
  /// freed(first, bits) with the streams whose dependency ends, 64 at a time.
  template <class Freed>
  const SlotSet& advance(Cycle now, const Operands& pipes, const Freed& freed) {
    uint64_t barred = 0;
    for (const unsigned pipe : SetBits(full_pipes_)) {
      const bool has_room = pipes.room_at(static_cast<Pipe>(pipe)) <= now;
      full_pipes_ ^= uint32_t{has_room} << pipe;
      barred |= first_.by_pipe[pipe] & ~all_if(has_room);
    }
    freed(0, first_.admit(now));
    candidates_.set_word(0, first_.ready & ~barred);
    if (candidates_.is_wide()) [[unlikely]] {
      advance_others(now, freed);
    }
    return candidates_;
  }

  /// A candidate has issued. Returns false only if no other can follow it in the next cycle.
  bool take(unsigned stream, Pipe pipe, bool fills_pipe) {
    Group& group = group_of(stream);
    uint64_t& rivals = group.by_pipe[index(pipe)];
    const uint64_t barred = bit_of(stream) | (rivals & all_if(fills_pipe));
    full_pipes_ |= uint32_t{fills_pipe} << index(pipe);
    group.ready &= ~bit_of(stream);
    rivals &= ~bit_of(stream);
    return ((candidates_.first_word() & ~barred) != 0) | candidates_.is_wide();
  }

  Census census() const {
    Census census;
    first_.count(census);
    if (candidates_.is_wide()) [[unlikely]] {
      for (const Group& group : others_) group.count(census);
    }
    return census;
  }

 private:
  /// A bit for each of 64 streams.
  struct Group {
    uint64_t ready = 0;
    uint64_t dependent = 0;
    std::array<uint64_t, kPipeCount> by_pipe{};  ///< Ready or expected.
    std::array<uint64_t, kHorizon> arriving{};   ///< By cycle.

    /// Makes those that arrive ready, and returns the dependent ones among them.
    uint64_t admit(Cycle now) {
      const uint64_t arrived = std::exchange(arriving[now % kHorizon], 0);
      const uint64_t freed = arrived & dependent;
      dependent ^= freed;
      ready |= arrived;
      return freed;
    }

    void count(Census& census) const {
      census.ready += std::popcount(ready);
      census.for_memory += std::popcount(ready & by_pipe[index(Pipe::memory)]);
      census.for_shuffle += std::popcount(ready & by_pipe[index(Pipe::shuffle)]);
      census.dependent += std::popcount(dependent);
    }
  };

  static unsigned index(Pipe pipe) { return static_cast<unsigned>(pipe); }
  static uint64_t bit_of(unsigned stream) { return uint64_t{1} << stream % 64; }
  static uint64_t all_if(bool condition) { return uint64_t{0} - condition; }

  Group& group_of(unsigned stream) {
    if (stream < 64) [[likely]] {
      return first_;
    }
    return others_[stream / 64 - 1];
  }

  template <class Freed>
  void advance_others(Cycle now, const Freed& freed) {
    for (unsigned number = 1; number <= others_.size(); ++number) {
      Group& group = others_[number - 1];
      freed(64 * number, group.admit(now));
      uint64_t candidates = group.ready;
      for (const unsigned pipe : SetBits(full_pipes_)) candidates &= ~group.by_pipe[pipe];
      candidates_.set_word(number, candidates);
    }
  }

  uint32_t full_pipes_ = 0;  ///< A bit for each that had no room when last seen.
  SlotSet candidates_;
  Group first_;  ///< Only narrow warps need others.
  ArenaVector<Group> others_;
};

}  // namespace heddle
