// The order that synchronisation gives to the threads of one block, kept as vector clocks. Threads
// that have just met know the same, so they share one clock.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace heddle::sanitizer {

class HappensBefore {
 public:
  /// A thread's own time, which advances whenever it releases.
  using Time = uint32_t;
  /// For each thread, the latest of its times that is known to be past.
  using Clock = std::shared_ptr<const std::vector<Time>>;

  /// What threads have left at a barrier or a flag for others to pick up.
  class Signal {
    friend class HappensBefore;
    Clock known_;
    /// Not yet in `known_`. Most signals are never picked up, and so never cost a new clock.
    std::vector<std::pair<unsigned, Time>> stamps_;
  };

  explicit HappensBefore(unsigned threads);

  Time now(unsigned thread) const { return times_[thread]; }
  /// Whether what `other` did at `time` comes before whatever `thread` does next.
  bool precedes(unsigned other, Time time, unsigned thread) const {
    return other == thread || (*known_[thread])[other] >= time;
  }

  void release(unsigned thread, Signal& signal);
  void acquire(unsigned thread, Signal& signal);

 private:
  void settle(Signal& signal) const;
  Clock join(const Clock& a, const Clock& b);

  std::vector<Time> times_;
  std::vector<Clock> known_;
  /// The latest join. The lanes of a warp ask for the same one in turn.
  Clock left_, right_, joined_;
};

}  // namespace heddle::sanitizer
