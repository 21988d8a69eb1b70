// One launch in progress, timed or not. The device advances it a little at a time, and in between
// looks for Ctrl-C, limits and hangs.
#pragma once

#include <cstdint>
#include <vector>

#include "arch/program/types.hpp"

namespace heddle {

class GridShare;
struct RunningBlock;

class KernelRun {
 public:
  enum class State : uint8_t { running, finished, deadlocked };

  virtual ~KernelRun() = default;

  /// Runs until elapsed() reaches `time`, or the state changes. Throws the kernel's Fault.
  virtual State advance_to(Cycle time) = 0;

  /// Cycles, or for an untimed run operations.
  virtual Cycle elapsed() const = 0;
  virtual uint64_t blocks_done() const = 0;
  /// The blocks that have started and not finished, by number.
  virtual std::vector<const RunningBlock*> resident_blocks() const = 0;
  /// Those that have run anything, in a fixed order.
  virtual std::vector<GridShare*> shares() = 0;
  /// The words of global memory that accesses on their way would change.
  virtual std::vector<Address> unsettled_words() { return {}; }
};

}  // namespace heddle
