// For each stream that something holds until a known cycle, that cycle. Few are held at a time.
#pragma once

#include <algorithm>
#include <heddle/arena.hpp>
#include <heddle/slot_set.hpp>

#include "modules/base/partition.hpp"

namespace heddle {

class StreamTimers {
 public:
  explicit StreamTimers(unsigned streams) : running_(streams), due_(streams) {}

  void set(unsigned stream, Cycle cycle) {
    running_.insert(stream);
    due_[stream] = cycle;
    next_ = std::min(next_, cycle);
  }
  void cancel(unsigned stream) { running_.erase(stream); }

  bool may_be_due(Cycle now) const { return next_ <= now; }

  /// Calls expire(stream) for each timer that is due, in order. It may set that timer, but no
  /// other.
  template <class Expire>
  void for_each_due(Cycle now, const Expire& expire) {
    next_ = kNever;
    running_.for_each([&](unsigned stream) {
      if (due_[stream] > now) {
        next_ = std::min(next_, due_[stream]);
      } else {
        cancel(stream);
        expire(stream);
      }
    });
  }

 private:
  Cycle next_ = kNever;
  SlotSet running_;
  ArenaVector<Cycle> due_;
};

}  // namespace heddle
