// The post-dominator stack (Fung et al., MICRO 2007), on which `ipdom` and `dual_path` build.
//
// A divergent branch turns the top entry into a continuation at the branch's immediate
// post-dominator, and pushes an entry for each side. An entry pops when it reaches its own join.
#pragma once

#include <heddle/arena.hpp>
#include <heddle/reconvergence.hpp>
#include <vector>

namespace heddle {

class PathStack : public Reconvergence {
 public:
  explicit PathStack(const Config& config);

  void move(Position position) final;
  void diverge(const Split& split) final;
  void exit(LaneMask lanes) final;
  void wait(LaneMask lanes) final { waiting_ |= lanes; }
  void resume(LaneMask lanes) final;
  void yield() final;
  Path select() final;
  bool runs_paths_independently() const final { return false; }
  std::vector<StackEntry> entries() const final { return {stack_.rbegin(), stack_.rend()}; }

 protected:
  void reset(LaneMask lanes) final;

  static bool is_finished(const StackEntry& entry) {
    return entry.path.lanes.none() || entry.path.at == entry.join;
  }

  /// The waiting lanes, and the rest of their logical warps.
  LaneMask held() const;

  ArenaVector<StackEntry> stack_;

 private:
  void push(const StackEntry& entry);
  void pop_finished();
  bool is_later_trip(const Split& split) const;
  bool join_arrived_lanes(const Path& path);
  bool raise_all_but(LaneMask lanes);

  const unsigned logical_width_;
  LaneMask waiting_;
};

}  // namespace heddle
