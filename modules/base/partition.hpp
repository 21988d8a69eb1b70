// A group of units that advance together, cycle by cycle, such as one SM. Partitions meet only over
// slow links, so each can run alone for as many cycles as the fastest of those links takes.
#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

#include "arch/program/types.hpp"
#include "modules/base/prefetcher.hpp"

namespace heddle {

class Clocked;
class Partition;
class Unit;

inline constexpr Cycle kNever = ~Cycle{0};

/// A unit's place in its partition's calendar.
struct Alarm {
  Partition* partition = nullptr;
  uint64_t* wheel = nullptr;
  uint64_t bit = 0;

  /// Asks for a tick in `cycle`. Asking twice for the same cycle gives one tick.
  void set(Cycle cycle) const;
};

class Partition {
 public:
  /// Near wake-ups are bits in a timing wheel, one bit per unit. The rare far ones wait in a heap.
  static constexpr Cycle kWheelCycles = 256;

  /// The units tick in this order. `on_earlier` hears when next() falls.
  Partition(const std::vector<Unit*>& units, std::function<void(Cycle)> on_earlier);
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;

  /// The first cycle in which a unit wants a tick, or kNever.
  Cycle next() const { return next_; }

  /// Ticks the units that ask for it, up to but not including the cycle `end`. Meanwhile it brings
  /// the state of the partition that runs next, if one is given, into the host's cache.
  void run_until(Cycle end, Partition* successor = nullptr);
  /// Asks for a tick of every unit.
  void wake_all(Cycle cycle);

 private:
  friend struct Alarm;

  static constexpr unsigned kUnitsPerWheel = 64;

  struct FarAlarm {
    Cycle cycle;
    const Alarm* alarm;
    bool operator<(const FarAlarm& other) const { return cycle > other.cycle; }
  };

  void set_unusual(const Alarm& alarm, Cycle cycle);
  template <class Count>
  void run_until(Cycle end, Prefetcher::Plan& ahead, Count wheel_count);
  void move_to(Cycle cycle);
  void bring_near();
  Cycle find_next(const uint64_t* wheels, size_t wheel_count, Cycle now) const;

  Cycle next_ = kNever;
  Cycle now_ = 0;  ///< The wheels cover kWheelCycles from here.
  Cycle next_far_ = kNever;
  std::vector<Clocked*> units_;
  size_t wheel_count_;
  std::vector<uint64_t> wheels_;
  std::priority_queue<FarAlarm> far_;
  std::function<void(Cycle)> on_earlier_;
  Prefetcher prefetcher_;
};

inline void Alarm::set(Cycle cycle) const {
  if (cycle >= partition->next_ && cycle - partition->now_ < Partition::kWheelCycles) [[likely]] {
    wheel[cycle % Partition::kWheelCycles] |= bit;
  } else {
    partition->set_unusual(*this, cycle);
  }
}

}  // namespace heddle
