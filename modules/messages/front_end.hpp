// What passes between fetch, decode, the scheduler and the SIMT stack.
//
// A stream is a sequence of instructions with a buffer of its own: one for each warp, or two under
// a policy that lets two paths of a warp issue.
#pragma once

#include <sysc/communication/sc_interface.h>

#include <cstdint>

#include "arch/reconvergence/policy.hpp"
#include "support/config.hpp"

namespace heddle {

using StreamId = uint16_t;

/// 1 or 2. Stream s belongs to the warp s / streams_per_warp.
unsigned streams_per_warp(const Config& config);

/// A stream's next instructions.
struct Supply {
  /// When they are in its buffer. If that is not yet known it is kNever, and a Fetched message
  /// tells.
  Cycle buffered_at = 0;
  Pc end = 0;  ///< Fetch must be told when they have issued, up to but not including this one.
};

struct Fetched {
  StreamId stream = 0;
  Supply supply;
};

/// What fetch does for the scheduler.
class InstructionSupply : public sc_core::sc_interface {
 public:
  /// Forgets every stream, and will fetch from `operations` operations that lie at `base`.
  virtual void load_code(Address base, Pc operations, unsigned streams) = 0;
  /// A new warp. Fetch hears of it in the next cycle.
  virtual Supply start(StreamId stream, Pc pc, Cycle now) = 0;
  /// Empties the buffer, and fetches from `pc` at once.
  virtual Supply flush(StreamId stream, Pc pc, Cycle now) = 0;
  /// The stream has reached the end of its supply. Fetch hears of the room in the next cycle.
  virtual Supply advance(StreamId stream, Pc pc, Cycle now) = 0;
};

/// What decode does for fetch.
class Decoding : public sc_core::sc_interface {
 public:
  struct Turn {
    Cycle start;  ///< The bundle waits in fetch until then.
    Cycle buffered_at;
  };

  /// Bundles come in order of time.
  virtual Turn decode(unsigned instructions, Cycle offered) = 0;
};

/// A stream has branched or changed path.
struct ControlEvent {
  StackActivity activity;
  uint32_t sleep_nanoseconds = 0;
};

/// What the SIMT stack does for the scheduler.
class BranchResolution : public sc_core::sc_interface {
 public:
  /// Returns the cycle until which the stream is held.
  virtual Cycle resolve(const ControlEvent& event, Cycle now) = 0;
};

}  // namespace heddle
