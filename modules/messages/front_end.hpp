// What passes between fetch, decode, the scheduler and the SIMT stack.
//
// A stream is a sequence of instructions with a buffer of its own: one for each warp, or two under
// a policy that lets two paths of a warp issue. Each flush starts a new epoch of the stream, so
// that instructions which were already on their way can be told apart and dropped.
#pragma once

#include <cstdint>

#include "arch/reconvergence/policy.hpp"
#include "support/config.hpp"

namespace heddle {

using StreamId = uint16_t;
using Epoch = uint16_t;

/// 1 or 2. Stream s belongs to the warp s / streams_per_warp.
unsigned streams_per_warp(const Config& config);

/// Instructions that fetch brings at once, and so the room that a buffer must have first.
unsigned bundle_size(const Config& config);

extern const IntegerParameter kFetchWidth;
extern const IntegerParameter kBufferEntries;

/// To fetch: either start a stream anew, or note that its buffer has more room.
struct FetchRequest {
  StreamId stream = 0;
  Epoch epoch = 0;
  Pc restart_at = kNoPc;
  uint32_t freed = 0;
};

/// Consecutive instructions of one stream.
struct Bundle {
  StreamId stream = 0;
  Epoch epoch = 0;
  uint32_t count = 0;
};

/// To the SIMT stack: a stream has branched or changed path, and is held until it is resolved.
struct ControlEvent {
  StreamId stream = 0;
  Epoch epoch = 0;
  Pc restart_at = kNoPc;  ///< kNoPc if the buffer already holds what runs next.
  StackActivity activity;
  uint32_t sleep_nanoseconds = 0;
};

struct Resolved {
  StreamId stream = 0;
};

/// From the register file to the scheduler: operands are queueing for banks until this cycle.
struct BankBacklog {
  Cycle until = 0;
};

}  // namespace heddle
