// A unit's means to ask its partition for a tick. Being a base of its own puts them beside the
// unit's state, and not before SystemC's part.
#pragma once

#include "modules/base/partition.hpp"

namespace heddle {

class Clocked {
 public:
  const Alarm& alarm() const { return alarm_; }

 protected:
  /// From within a tick, `cycle` must be a later one.
  void wake_at(Cycle cycle) const { alarm_.set(cycle); }
  /// The same, but quicker, and only from within the unit's own tick.
  void wake_from_tick(Cycle now, Cycle cycle) const { alarm_.set_from_tick(now, cycle); }

 private:
  friend class Partition;

  Alarm alarm_;
};

}  // namespace heddle
