// How one warp keeps track of lanes that have parted, and which of them run next.
//
// The executor reports what the running path did, then asks select() for the next path. Between
// reports the running path steps through a basic block on its own.
#pragma once

#include <compare>
#include <span>
#include <vector>

#include "arch/program/lane_mask.hpp"
#include "arch/program/types.hpp"
#include "support/arena.hpp"
#include "support/parameter.hpp"

namespace heddle {

/// A place in the program. The call depth tells the visits of a recursive function apart.
struct Position {
  Pc pc = kNoPc;
  uint32_t depth = 0;

  bool operator==(const Position&) const = default;
};

/// Lanes that stand at the same place and issue together.
struct Path {
  Position at;
  LaneMask lanes;
};

/// The running path has parted.
struct Split {
  Pc branch = kNoPc;
  std::span<const Path> paths;  ///< Two or more, in the order in which they should run.
  Position join;                ///< Its pc is kNoPc if the lanes meet only by exiting.
};

/// One entry of a policy's table, for traces and messages.
struct StackEntry {
  Path path;
  Position join;  ///< Where the entry ends.
  /// For a continuation, which waits for parted lanes to arrive, the branch that parted them.
  Pc continues = kNoPc;
};

class StackListener {
 public:
  virtual ~StackListener() = default;
  /// Each is called once the table has changed.
  virtual void pushed(const StackEntry& entry) = 0;
  virtual void popped(const StackEntry& entry) = 0;
};

/// The work that a policy's table did for one operation; the SIMT stack unit times it.
struct StackActivity {
  uint16_t pushes = 0;
  uint16_t pops = 0;
  uint16_t depth = 1;  ///< Entries now.
  uint16_t peak = 1;   ///< The most entries at any moment.
};

class Reconvergence : public InArena {
 public:
  virtual ~Reconvergence() = default;

  /// Begins a warp at operation 0.
  void start(LaneMask lanes) {
    activity_ = {};
    reset(lanes);
  }

  /// The running path has moved, whole, to `position`.
  virtual void move(Position position) = 0;
  virtual void diverge(const Split& split) = 0;
  /// These lanes of the running path are gone for good.
  virtual void exit(LaneMask lanes) = 0;
  /// These lanes of the running path wait at its operation, a barrier or a collective. The others
  /// are done with it.
  virtual void wait(LaneMask lanes) = 0;
  /// These waiting lanes go on to the next operation.
  virtual void resume(LaneMask lanes) = 0;
  /// The running path may be spinning, and would let others have a turn.
  virtual void yield() {}

  /// The path that runs next, or one without lanes if none can.
  virtual Path select() = 0;

  /// A policy under which two paths of a warp may both issue offers the second one here.
  virtual bool issues_two_paths() const { return false; }
  virtual Path second_path() const { return {}; }
  /// Makes the second path the running one.
  virtual void swap_paths() {}

  /// Whether other lanes can run while some wait. If not, a warp arrives at a barrier as a unit,
  /// and a collective goes ahead with the lanes present.
  virtual bool runs_paths_independently() const = 0;

  /// The whole table, the running path first.
  virtual std::vector<StackEntry> entries() const = 0;

  /// With a single entry no lane is parted, and the executor does not report plain moves.
  unsigned entries_in_use() const { return activity_.depth; }

  void listen(StackListener* listener) { listener_ = listener; }

  /// The activity since the last call.
  StackActivity take_activity() {
    const StackActivity taken = activity_;
    activity_ = {.depth = taken.depth, .peak = taken.depth};
    return taken;
  }

 protected:
  virtual void reset(LaneMask lanes) = 0;

  /// A policy calls these for each entry that it adds or removes, after the first.
  void note_push(const StackEntry& entry) {
    ++activity_.pushes;
    if (++activity_.depth > activity_.peak) activity_.peak = activity_.depth;
    if (listener_ != nullptr) listener_->pushed(entry);
  }
  void note_pop(const StackEntry& entry) {
    ++activity_.pops;
    --activity_.depth;
    if (listener_ != nullptr) listener_->popped(entry);
  }

 private:
  StackActivity activity_;
  StackListener* listener_ = nullptr;
};

extern const ChoiceParameter kReconvergencePolicy;

}  // namespace heddle
