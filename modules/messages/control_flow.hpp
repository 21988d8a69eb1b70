// What passes between the scheduler and the SIMT stack.
#pragma once

#include <sysc/communication/sc_interface.h>

#include <span>

#include "arch/execution/executor.hpp"
#include "modules/messages/stall.hpp"
#include "modules/messages/streams.hpp"

namespace heddle {

/// A stream has issued a control operation, or another that has changed its warp's paths.
struct Steering {
  const Operation& operation;
  Pc pc;
  LaneMask arrived;  ///< These two are as in its Step.
  uint32_t sleep_nanoseconds = 0;
};

/// Where a stream goes, and when.
struct Course {
  StreamId stream = 0;
  Pc pc = kNoPc;
  LaneMask lanes;  ///< None if it has no path. It is then held until it gets another course.
  Cycle resolved_at = 0;
  /// What holds it meanwhile. A warp that has no path at all is counted once, on its first stream,
  /// and any other stream without one is under Stall::no_warp.
  Stall hold = Stall::no_warp;
  bool is_redirected = false;  ///< Its buffer holds the wrong instructions.
  bool is_asleep = false;      ///< What `resolved_at` ends is a nanosleep.
};

/// What the SIMT stack does for the scheduler. A list of courses has one for each of the warp's
/// streams, and is valid until the next call.
class ControlFlow : public sc_core::sc_interface {
 public:
  /// A new warp, which gets a stack. Its first stream takes its only path at once.
  virtual void start(unsigned warp, Warp& state, Executor& executor) = 0;
  /// One of a warp's two streams is about to issue.
  virtual void select(StreamId stream) = 0;
  virtual std::span<const Course> resolve(StreamId stream, const Steering& issued, Cycle now) = 0;
  /// These lanes have waited at a barrier or a collective, and may go on.
  virtual std::span<const Course> release(unsigned warp, LaneMask lanes, Cycle now) = 0;
};

}  // namespace heddle
