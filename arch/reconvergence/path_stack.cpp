#include "arch/reconvergence/path_stack.hpp"

#include "arch/reconvergence/logical_warps.hpp"

namespace heddle {

PathStack::PathStack(const Config& config) : logical_width_(logical_width(config)) {}

void PathStack::reset(LaneMask lanes) {
  stack_.assign(1, {.path = {{0, 0}, lanes}, .join = {}});
  waiting_ = {};
}

void PathStack::move(Position position) {
  stack_.back().path.at = position;
  stack_.back().continues = kNoPc;
}

void PathStack::push(const StackEntry& entry) {
  stack_.push_back(entry);
  note_push(entry);
}

void PathStack::diverge(const Split& split) {
  std::span<const Path> paths = split.paths;
  Position join = split.join;
  if (join.pc != kNoPc && !is_later_trip(split)) {
    stack_.back().path.at = join;
    stack_.back().continues = split.branch;
  } else {
    // No new continuation is needed, so the side that runs last takes over the top entry.
    join = stack_.back().join;
    if (join_arrived_lanes(paths.back())) paths = paths.first(paths.size() - 1);
    stack_.back() = {paths.back(), join};
    paths = paths.first(paths.size() - 1);
  }
  for (auto path = paths.rbegin(); path != paths.rend(); ++path) push({*path, join});
}

/// Whether this branch's continuation from an earlier trip round a loop still waits at the join.
bool PathStack::is_later_trip(const Split& split) const {
  for (size_t i = stack_.size() - 1; i > 0 && stack_[i].join == split.join; --i) {
    const StackEntry& below = stack_[i - 1];
    if (below.continues == split.branch && below.path.at == split.join) return true;
  }
  return false;
}

/// Lanes that leave a loop join those that left on earlier trips, rather than take an entry each.
bool PathStack::join_arrived_lanes(const Path& path) {
  const Position join = stack_.back().join;
  if (path.at != join) return false;
  for (size_t i = stack_.size() - 1; i > 0 && stack_[i - 1].join == join; --i) {
    StackEntry& below = stack_[i - 1];
    if (below.continues == kNoPc && below.path.at == join) {
      below.path.lanes |= path.lanes;
      return true;
    }
  }
  return false;
}

void PathStack::exit(LaneMask lanes) {
  for (StackEntry& entry : stack_) entry.path.lanes -= lanes;
}

void PathStack::resume(LaneMask lanes) {
  waiting_ -= lanes;
  // A lane stands where the highest entry that holds it stands.
  for (auto entry = stack_.rbegin(); entry != stack_.rend() && lanes.any(); ++entry) {
    if (!entry->path.lanes.overlaps(lanes)) continue;
    lanes -= entry->path.lanes;
    if (!entry->path.lanes.overlaps(waiting_)) ++entry->path.at.pc;
  }
}

void PathStack::pop_finished() {
  while (!stack_.empty() && is_finished(stack_.back())) {
    const StackEntry popped = stack_.back();
    stack_.pop_back();
    if (!stack_.empty()) note_pop(popped);
  }
}

Path PathStack::select() {
  for (pop_finished(); !stack_.empty(); pop_finished()) {
    const Path& top = stack_.back().path;
    if (waiting_.none() || !top.lanes.overlaps(held())) return top;
    if (!raise_all_but({})) break;
  }
  return {};
}

LaneMask PathStack::held() const { return logical_warps_of(waiting_, logical_width_); }

void PathStack::yield() { raise_all_but(stack_.back().path.lanes); }

/// The entries of the logical warps that hold none of `lanes`, and do not wait, move to the top.
/// They go their own way from here on. Returns false if there are none.
bool PathStack::raise_all_but(LaneMask lanes) {
  // Lanes that share an entry with waiting ones stand at the same barrier, and stay with them.
  LaneMask kept = logical_warps_of(lanes | waiting_, logical_width_);
  LaneMask above;
  for (auto entry = stack_.rbegin(); entry != stack_.rend(); above |= entry++->path.lanes) {
    if ((entry->path.lanes - above).overlaps(waiting_)) kept |= entry->path.lanes - above;
  }
  const size_t count = stack_.size();
  for (size_t i = 0; i < count; ++i) {
    StackEntry raised = stack_[i];
    raised.path.lanes -= kept;
    if (raised.path.lanes.none()) continue;
    stack_[i].path.lanes &= kept;
    push(raised);
  }
  if (stack_.size() == count) return false;
  for (size_t i = count; i-- > 0;) {
    if (stack_[i].path.lanes.any()) continue;
    const StackEntry emptied = stack_[i];
    stack_.erase(stack_.begin() + static_cast<ptrdiff_t>(i));
    note_pop(emptied);
  }
  return true;
}

}  // namespace heddle
