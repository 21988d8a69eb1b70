// A table of paths that can each run on their own, on which the stackless policies build.
#pragma once

#include <heddle/arena.hpp>
#include <heddle/reconvergence.hpp>
#include <vector>

namespace heddle {

class PathTable : public Reconvergence {
 public:
  void move(Position position) final { paths_.back().at = position; }
  void diverge(const Split& split) override;
  void exit(LaneMask lanes) override;
  void wait(LaneMask lanes) final;
  /// Lanes that are released to the same place become one path.
  void resume(LaneMask lanes) final;
  bool runs_paths_independently() const final { return true; }
  std::vector<StackEntry> entries() const override;

 protected:
  void reset(LaneMask lanes) override;

  bool is_runnable(const Path& path) const { return !path.lanes.overlaps(waiting_); }
  /// The new path becomes the last.
  void add(const Path& path);
  void remove(size_t index);
  /// Makes a path the last, keeping the order of the others.
  Path run(size_t index);
  /// Runs the last path that can run, if there is one.
  Path run_latest();
  /// The running path becomes the first, and so runs after all the others.
  void requeue();

  ArenaVector<Path> paths_;  ///< The last is the running one.

 private:
  LaneMask waiting_;
};

}  // namespace heddle
