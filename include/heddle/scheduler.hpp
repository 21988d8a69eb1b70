// Chooses which ready warp issues.
#pragma once

#include <cstddef>
#include <cstdint>
#include <heddle/version.hpp>

namespace heddle::v1 {

/// The warps that have their operands, and room in their unit, in order of slot. There is at least
/// one. It is valid during the call only.
class ReadyWarps {
 public:
  size_t size() const;
  /// The warp's place in this scheduler, which a later warp inherits when it exits. Under the
  /// dual_path policy each of a warp's two paths has a slot.
  unsigned slot(size_t index) const;
  /// How many warps reached this scheduler before this one did, so the oldest has the least.
  uint64_t arrival(size_t index) const;

  struct State;
  explicit ReadyWarps(const State& state) : state_(state) {}
  ReadyWarps(const ReadyWarps&) = delete;

 private:
  const State& state_;
};

/// Each scheduler of each SM has an instance of its own, which lasts from launch to launch.
class WarpScheduler {
 public:
  virtual ~WarpScheduler() = default;

  /// Returns the index in `ready` of the warp that issues in this cycle.
  virtual size_t pick(const ReadyWarps& ready) = 0;
};

}  // namespace heddle::v1
