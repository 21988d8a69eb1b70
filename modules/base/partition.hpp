// A group of units that advance together, cycle by cycle, such as one SM. Partitions meet only over
// slow links, so each can run alone for as many cycles as the fastest of those links takes.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <heddle/arena.hpp>
#include <queue>
#include <utility>
#include <vector>

#include "arch/program/types.hpp"

namespace heddle {

class LinkBase;
class Partition;
class HostPrefetcher;
class Unit;

/// A unit's place in its partition's calendar.
struct Alarm {
  Partition* partition = nullptr;
  uint64_t* wheel = nullptr;
  uint64_t bit = 0;

  /// Asks for a tick in `cycle`. Asking twice for the same cycle gives one tick.
  void set(Cycle cycle) const;
  /// The same, but quicker, and only from within the unit's own tick.
  void set_from_tick(Cycle now, Cycle cycle) const;
  /// Likewise, with no branch, for a cycle that is less than Partition::kWheelCycles ahead.
  void set_soon_if(bool condition, Cycle cycle) const;
};

/// News for the other end of a link, held back while that end may be running on another thread.
struct Notice {
  enum class Kind : uint8_t { messages, room, writer_waits };

  LinkBase* link;
  Cycle cycle;
  Kind kind;
};

class alignas(64) Partition : public InArena {
 public:
  /// Near wake-ups are bits in a timing wheel, one bit per unit. The rare far ones wait in a heap.
  static constexpr Cycle kWheelCycles = 256;

  /// The units tick in this order. `on_earlier` hears when next() falls.
  Partition(const std::vector<Unit*>& units, Arena& arena, std::function<void(Cycle)> on_earlier);
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;

  /// The first cycle in which a unit wants a tick, or kNever.
  Cycle next() const { return next_; }

  /// Ticks the units that ask for it, up to but not including the cycle `end`. Meanwhile it brings
  /// the messages of the partition that runs next, if one is given, into the host's cache, and with
  /// `prefetches_state` all else. If a unit throws, the partition halts. Returns the ticks.
  uint64_t run_until(Cycle end, Partition* successor, bool prefetches_state);
  /// The clock is about to pause in `cycle`, to which this thread has just brought the partition.
  void pause(Cycle cycle) const {
    if (on_pause_ && halted_at_ == kNever) on_pause_(cycle);
  }
  /// It is called before each run_until().
  void set_on_visit(std::function<void()> action) { on_visit_ = std::move(action); }
  void set_on_pause(std::function<void(Cycle)> action) { on_pause_ = std::move(action); }
  /// The number of the host thread whose caches are the likeliest to hold its state.
  unsigned home() const { return home_; }
  void set_home(unsigned thread) { home_ = thread; }
  /// Asks for a tick of every unit.
  void wake_all(Cycle cycle);
  /// The ticks since the last call: a measure of the host's work.
  uint64_t take_ticks() { return std::exchange(ticks_, 0); }

  /// No unit ticks ever again.
  void halt();
  /// What a unit has thrown, once, and the cycle in which it did.
  std::exception_ptr take_error() { return std::exchange(error_, nullptr); }
  Cycle halted_at() const { return halted_at_; }

  /// For a link from another partition: it has new messages, of which the first arrives in `cycle`.
  void expect(LinkBase& link, Cycle cycle);
  /// Until publish(), its links tell other partitions nothing.
  void hold_notices() { holds_notices_ = true; }
  bool holds_notices() const { return holds_notices_; }
  /// For a link. Returns false if the notice need not wait.
  bool hold(const Notice& notice) {
    if (holds_notices_) notices_.push_back(notice);
    return holds_notices_;
  }
  /// While no partition runs.
  void publish();

 private:
  friend struct Alarm;

  static constexpr unsigned kUnitsPerWheel = 64;
  /// A long sleep is searched in strides of so many cycles.
  static constexpr Cycle kSkippedCycles = 8;

  /// The host mostly mispredicts which unit is next. With the function at hand it learns so sooner.
  struct Member {
    explicit Member(Unit* ticked);

    Unit* unit;
    void (*tick)(Unit*, Cycle);
  };

  struct FarAlarm {
    Cycle cycle;
    const Alarm* alarm;
    bool operator<(const FarAlarm& other) const { return cycle > other.cycle; }
  };

  void set_unusual(const Alarm& alarm, Cycle cycle);
  template <class Count>
  uint64_t run_until(Cycle end, HostPrefetcher& ahead, Count wheel_count);
  static uint64_t tick(uint64_t& due, const Member* units, Cycle now);
  void note_wake_up(Cycle cycle);
  void move_to(Cycle cycle);
  void bring_near();
  template <size_t kCycles>
  static bool is_any_due(const uint64_t* wheels, size_t wheel_count, Cycle first);
  Cycle find_next(const uint64_t* wheels, size_t wheel_count, Cycle now) const;
  Cycle find_later(Cycle now) const;

  Cycle next_ = kNever;
  Cycle now_ = 0;  ///< The wheels cover kWheelCycles from here.
  Cycle next_far_ = kNever;
  ArenaVector<Member> units_;
  size_t wheel_count_;
  bool holds_notices_ = false;
  bool is_running_ = false;
  unsigned home_ = 0;
  ArenaVector<uint64_t> wheels_;
  uint64_t ticks_ = 0;
  uint64_t last_ticks_ = 0;  ///< In the last visit.
  Cycle halted_at_ = kNever;
  std::exception_ptr error_;
  Arena& arena_;
  std::vector<LinkBase*> expected_;
  std::vector<Notice> notices_;
  std::priority_queue<FarAlarm> far_;
  std::function<void(Cycle)> on_earlier_;
  std::function<void()> on_visit_;
  std::function<void(Cycle)> on_pause_;
};

inline void Alarm::set(Cycle cycle) const {
  if (cycle >= partition->next_ && cycle - partition->now_ < Partition::kWheelCycles) [[likely]] {
    wheel[cycle % Partition::kWheelCycles] |= bit;
  } else {
    partition->set_unusual(*this, cycle);
  }
}

inline void Alarm::set_from_tick(Cycle now, Cycle cycle) const {
  if (cycle - now < Partition::kWheelCycles) [[likely]] {
    set_soon_if(true, cycle);
  } else {
    set(cycle);
  }
}

inline void Alarm::set_soon_if(bool condition, Cycle cycle) const {
  wheel[cycle % Partition::kWheelCycles] |= bit & (uint64_t{0} - condition);
}

}  // namespace heddle
