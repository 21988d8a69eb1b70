#include "modules/base/partition.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

#include "modules/base/unit.hpp"
#include "support/bits.hpp"

namespace heddle {

void Alarm::list_state(WorkingSet& set) const {
  set.add_object(*this);
  set.add_object(partition->next_);
  set.add_bytes(wheel, Partition::kWheelCycles * sizeof *wheel);
}

Partition::Partition(std::vector<Unit*> units, std::function<void(Cycle)> on_earlier)
    : units_(std::move(units)),
      wheel_count_(ceil_div(units_.size(), kUnitsPerWheel)),
      wheels_(wheel_count_ * kWheelCycles),
      on_earlier_(std::move(on_earlier)),
      prefetcher_(units_, wheels_) {
  for (size_t i = 0; i < units_.size(); ++i) {
    units_[i]->alarm_ = {this, &wheels_[i / kUnitsPerWheel * kWheelCycles],
                         uint64_t{1} << i % kUnitsPerWheel};
  }
}

void Partition::set_unusual(const Alarm& alarm, Cycle cycle) {
  if (cycle < now_) throw std::logic_error("a unit asked for a tick in the past");
  if (cycle - now_ < kWheelCycles) {
    alarm.wheel[cycle % kWheelCycles] |= alarm.bit;
  } else {
    far_.push({cycle, &alarm});
  }
  if (cycle < next_) {
    next_ = cycle;
    on_earlier_(cycle);
  }
}

void Partition::wake_all(Cycle cycle) {
  for (const Unit* unit : units_) unit->alarm_.set(cycle);
}

void Partition::run_until(Cycle end, Partition* successor) {
  Prefetcher* ahead = successor != nullptr ? &successor->prefetcher_ : nullptr;
  if (ahead != nullptr) ahead->begin(end - next_);
  while (next_ < end) {
    move_to(next_);
    if (ahead != nullptr) ahead->step();
    tick_due_units();
    next_ = find_next(now_ + 1);
  }
  move_to(end);
  if (ahead != nullptr) ahead->finish();
  prefetcher_.end_visit();
}

[[gnu::always_inline]] inline void Partition::move_to(Cycle cycle) {
  now_ = cycle;
  for (; !far_.empty() && far_.top().cycle - now_ < kWheelCycles; far_.pop()) {
    far_.top().alarm->wheel[far_.top().cycle % kWheelCycles] |= far_.top().alarm->bit;
  }
}

inline void Partition::tick_due_units() {
  const Cycle now = now_;
  Unit* const* units = units_.data();
  uint64_t* due = &wheels_[now % kWheelCycles];
  for (size_t wheel = 0; wheel < wheel_count_; ++wheel) {
    // A tick may add units of a later stage to this same cycle.
    uint64_t seen = 0;
    while (const uint64_t waiting = *due) {
      seen |= waiting;
      *due = waiting & (waiting - 1);
      units[std::countr_zero(waiting)]->tick(now);
    }
    prefetcher_.note_ticks(wheel, seen);
    due += kWheelCycles;
    units += kUnitsPerWheel;
  }
}

inline Cycle Partition::find_next(Cycle from) const {
  for (Cycle cycle = from; cycle < now_ + kWheelCycles; ++cycle) {
    for (size_t slot = cycle % kWheelCycles; slot < wheels_.size(); slot += kWheelCycles) {
      if (wheels_[slot] != 0) return cycle;
    }
  }
  return far_.empty() ? kNever : far_.top().cycle;
}

}  // namespace heddle
