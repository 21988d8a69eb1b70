// Tells that a warp spins: one of its polls comes back to the same address again and again. It
// remembers a single poll, and moves on to a later one at growing intervals (as in Brent's search
// for a cycle), so it finds a loop over any number of flags.
#pragma once

#include <cstdint>

#include "arch/program/operation.hpp"

namespace heddle {

class SpinDetector {
 public:
  /// An atomic with a result, or a volatile or scoped load.
  static bool is_poll(const Operation& operation) {
    return (operation.access == AccessKind::atomic ||
            (operation.access == AccessKind::load && operation.cache != CacheOperator::normal)) &&
           operation.destination_count != 0;
  }

  struct Poll {
    Pc pc = kNoPc;
    Address address = 0;
    Word value = 0;
    uint64_t operations = 0;  ///< That the warp has run so far.
  };

  /// Returns how often in a row the poll has now been repeated, or 0.
  uint64_t note(const Poll& poll) {
    // A loop that takes work from a counter reads new values, and has more to do in between.
    constexpr uint64_t kShortTrip = 32;
    const uint64_t trip = poll.operations - kept_.operations;
    const bool is_repeat = poll.pc == kept_.pc && poll.address == kept_.address &&
                           (poll.value == kept_.value || trip <= kShortTrip);
    if (!is_repeat && ++others_ <= patience_) return 0;
    if (!is_repeat) ++patience_;
    kept_ = poll;
    others_ = 0;
    trip_ = is_repeat ? trip : 0;
    return repeats_ = is_repeat ? repeats_ + 1 : 0;
  }

  /// False once the next repeat is overdue.
  bool is_spinning(uint64_t operations) const { return operations - kept_.operations < 2 * trip_; }

 private:
  Poll kept_;
  uint64_t trip_ = 0;  ///< Operations between the last two repeats.
  uint64_t repeats_ = 0;
  uint32_t others_ = 0;  ///< Polls since the one that is kept.
  uint32_t patience_ = 0;
};

}  // namespace heddle
