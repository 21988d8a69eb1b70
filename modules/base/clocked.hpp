// The side of a unit that its partition sees: a tick, and the means to ask for one. Being a base of
// its own puts all that a tick needs beside the unit's state, and not before SystemC's part.
#pragma once

#include "modules/base/partition.hpp"

namespace heddle {

class Clocked {
 public:
  virtual ~Clocked() = default;

  virtual void tick(Cycle now) = 0;

  const Alarm& alarm() const { return alarm_; }

 protected:
  /// From within a tick, `cycle` must be a later one.
  void wake_at(Cycle cycle) const { alarm_.set(cycle); }
  /// The same, but quicker, and only from within the unit's own tick.
  void wake_from_tick(Cycle now, Cycle cycle) const {
    if (cycle - now < Partition::kWheelCycles) [[likely]] {
      wake_soon_if(true, cycle);
    } else {
      alarm_.set(cycle);
    }
  }
  /// Likewise, with no branch, for a cycle that is less than Partition::kWheelCycles ahead.
  void wake_soon_if(bool condition, Cycle cycle) const {
    alarm_.wheel[cycle % Partition::kWheelCycles] |= alarm_.bit & (uint64_t{0} - condition);
  }

 private:
  friend class Partition;

  Alarm alarm_;
};

}  // namespace heddle
