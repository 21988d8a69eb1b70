// Charges the cycles for which a unit is blocked to the cause, as intervals, so that the unit can
// sleep through them.
#pragma once

#include "arch/program/types.hpp"
#include "support/counter.hpp"

namespace heddle {

class StallTimer {
 public:
  /// From `now` on, time goes to `cause`, or to nothing if that is null.
  void charge(Counter* cause, Cycle now) {
    if (cause_ != nullptr) *cause_ += now - since_;
    cause_ = cause;
    since_ = now;
  }

  /// Counts the open interval up to `now`.
  void settle(Cycle now) { charge(cause_, now); }

 private:
  Counter* cause_ = nullptr;
  Cycle since_ = 0;
};

}  // namespace heddle
