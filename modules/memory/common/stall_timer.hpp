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
    settle(now);
    go_on_with(cause);
  }

  // The same in two steps, between which a unit may bill other accounts.
  /// Counts the open interval up to `now`.
  void settle(Cycle now) {
    if (cause_ != nullptr) *cause_ += now - since_;
    since_ = now;
  }
  void go_on_with(Counter* cause) { cause_ = cause; }

 private:
  Counter* cause_ = nullptr;
  Cycle since_ = 0;
};

}  // namespace heddle
