#include "modules/base/partition.hpp"

#include <algorithm>
#include <bit>
#include <heddle/bits.hpp>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "modules/base/host_prefetcher.hpp"
#include "modules/base/link.hpp"
#include "modules/base/unit.hpp"

namespace heddle {

Partition::Member::Member(Unit* ticked) : unit(ticked) {
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpmf-conversions"
  tick = reinterpret_cast<decltype(tick)>(unit->*&Unit::tick);
#pragma GCC diagnostic pop
#else
  tick = [](Unit* each, Cycle now) { each->tick(now); };
#endif
}

/// Returns the units that ticked. One may add others of a later stage to this same cycle.
[[gnu::always_inline]] inline uint64_t Partition::tick(uint64_t& due, const Member* units,
                                                       Cycle now) {
  uint64_t waiting = std::exchange(due, 0);
  uint64_t ticked = waiting;
  while (waiting != 0) {
    const Member& member = units[static_cast<unsigned>(std::countr_zero(waiting))];
    waiting &= waiting - 1;
    member.tick(member.unit, now);
    // A branch, so that the host can start the next tick before this one's wake-ups are known.
    if (due != 0) [[unlikely]] {
      ticked |= due;
      waiting |= std::exchange(due, 0);
    }
  }
  return ticked;
}

Partition::Partition(const std::vector<Unit*>& units, Arena& arena,
                     std::function<void(Cycle)> on_earlier)
    : units_(units.begin(), units.end()),
      wheel_count_(ceil_div(units_.size(), kUnitsPerWheel)),
      wheels_(wheel_count_ * kWheelCycles),
      arena_(arena),
      on_earlier_(std::move(on_earlier)) {
  for (size_t i = 0; i < units_.size(); ++i) {
    units_[i].unit->alarm_ = {this, &wheels_[i / kUnitsPerWheel * kWheelCycles],
                              uint64_t{1} << i % kUnitsPerWheel};
  }
}

void Partition::set_unusual(const Alarm& alarm, Cycle cycle) {
  if (halted_at_ != kNever) return;
  note_wake_up(cycle);
  if (cycle - now_ < kWheelCycles) {
    alarm.wheel[cycle % kWheelCycles] |= alarm.bit;
  } else {
    far_.push({cycle, &alarm});
    next_far_ = std::min(next_far_, cycle);
  }
}

void Partition::note_wake_up(Cycle cycle) {
  if (cycle < now_) throw std::logic_error("a unit asked for a tick in the past");
  if (cycle >= next_) return;
  next_ = cycle;
  on_earlier_(cycle);
}

void Partition::expect(LinkBase& link, Cycle cycle) {
  if (halted_at_ != kNever) return;
  // Where each unit has a partition, one that is called may answer its caller over a link.
  if (is_running_) return link.announce_arrivals();
  note_wake_up(cycle);
  expected_.push_back(&link);
}

void Partition::wake_all(Cycle cycle) {
  for (const Member& member : units_) member.unit->alarm_.set(cycle);
}

void Partition::halt() {
  halted_at_ = now_;
  next_ = kNever;
}

void Partition::publish() {
  holds_notices_ = false;
  for (const Notice& notice : notices_) notice.link->deliver(notice);
  notices_.clear();
}

uint64_t Partition::run_until(Cycle end, Partition* successor, bool prefetches_state) {
  const Arena::Scope scope(&arena_);
  HostPrefetcher ahead;
  if (successor != nullptr) {
    if (prefetches_state) ahead = {successor->arena_, successor->last_ticks_, end - next_};
    for (const LinkBase* link : successor->expected_) prefetch_range(link, sizeof *link);
  }
  is_running_ = true;
  // Neither a SystemC process nor a host thread can go on once an exception has left it.
  try {
    if (on_visit_) on_visit_();
    move_to(next_);
    for (LinkBase* link : expected_) link->announce_arrivals();
    expected_.clear();
    last_ticks_ = wheel_count_ == 1 ? run_until(end, ahead, std::integral_constant<size_t, 1>())
                                    : run_until(end, ahead, wheel_count_);
    move_to(end);
    if (successor != nullptr) {
      for (const LinkBase* link : successor->expected_) link->prefetch_arrivals();
    }
    ahead.finish();
    if (prefetches_state) arena_.list_lines();  // While they are in the cache.
    ticks_ += last_ticks_;
  } catch (...) {
    error_ = std::current_exception();
    halt();
  }
  is_running_ = false;
  return last_ticks_;
}

/// An SM has one wheel, and its loop is worth compiling for just that. Returns the ticks.
template <class Count>
uint64_t Partition::run_until(Cycle end, HostPrefetcher& ahead, Count wheel_count) {
  uint64_t* const wheels = wheels_.data();
  const Member* const units = units_.data();
  uint64_t ticks = 0;
  for (Cycle now = next_; now < end; next_ = now = find_next(wheels, wheel_count, now)) {
    move_to(now);
    ahead.step();
    for (size_t wheel = 0; wheel < wheel_count; ++wheel) {
      ticks += std::popcount(tick(wheels[wheel * kWheelCycles + now % kWheelCycles],
                                  units + wheel * kUnitsPerWheel, now));
    }
  }
  return ticks;
}

[[gnu::always_inline]] inline void Partition::move_to(Cycle cycle) {
  now_ = cycle;
  if (next_far_ - cycle < kWheelCycles) [[unlikely]] {
    bring_near();
  }
}

void Partition::bring_near() {
  for (; !far_.empty() && far_.top().cycle - now_ < kWheelCycles; far_.pop()) {
    far_.top().alarm->wheel[far_.top().cycle % kWheelCycles] |= far_.top().alarm->bit;
  }
  next_far_ = far_.empty() ? kNever : far_.top().cycle;
}

template <size_t kCycles>
[[gnu::always_inline]] inline bool Partition::is_any_due(const uint64_t* wheels, size_t wheel_count,
                                                         Cycle first) {
  uint64_t due = 0;
  for (size_t wheel = 0; wheel < wheel_count; ++wheel) {
    const uint64_t* const slots = &wheels[wheel * kWheelCycles + first % kWheelCycles];
#pragma GCC unroll 8
    for (size_t i = 0; i < kCycles; ++i) due |= slots[i];
  }
  return due != 0;
}

[[gnu::always_inline]] inline Cycle Partition::find_next(const uint64_t* wheels, size_t wheel_count,
                                                         Cycle now) const {
  for (Cycle cycle = now + 1; cycle != now + kSkippedCycles; ++cycle) {
    if (is_any_due<1>(wheels, wheel_count, cycle)) return cycle;
  }
  return find_later(now);
}

/// The first and the last stride reach cycles of the wheels that are known to be empty.
Cycle Partition::find_later(Cycle now) const {
  for (Cycle cycle = round_up(now + 1, kSkippedCycles); cycle < now + kWheelCycles;
       cycle += kSkippedCycles) {
    if (!is_any_due<kSkippedCycles>(wheels_.data(), wheel_count_, cycle)) continue;
    while (!is_any_due<1>(wheels_.data(), wheel_count_, cycle)) ++cycle;
    return cycle;
  }
  return next_far_;
}

}  // namespace heddle
