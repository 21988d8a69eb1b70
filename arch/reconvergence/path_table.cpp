#include "arch/reconvergence/path_table.hpp"

#include <algorithm>

namespace heddle {

void PathTable::reset(LaneMask lanes) {
  paths_.assign(1, {{0, 0}, lanes});
  waiting_ = {};
}

void PathTable::add(const Path& path) {
  paths_.push_back(path);
  note_push({path, {}});
}

void PathTable::remove(size_t index) {
  const Path removed = paths_[index];
  paths_.erase(paths_.begin() + static_cast<ptrdiff_t>(index));
  note_pop({removed, {}});
}

Path PathTable::run(size_t index) {
  const auto chosen = paths_.begin() + static_cast<ptrdiff_t>(index);
  std::rotate(chosen, chosen + 1, paths_.end());
  return paths_.back();
}

Path PathTable::run_latest() {
  for (size_t i = paths_.size(); i-- > 0;) {
    if (is_runnable(paths_[i])) return i + 1 == paths_.size() ? paths_[i] : run(i);
  }
  return {};
}

void PathTable::requeue() { std::rotate(paths_.begin(), paths_.end() - 1, paths_.end()); }

void PathTable::diverge(const Split& split) {
  paths_.back() = split.paths.back();
  for (auto path = split.paths.rbegin() + 1; path != split.paths.rend(); ++path) add(*path);
}

void PathTable::exit(LaneMask lanes) {
  paths_.back().lanes -= lanes;
  if (paths_.back().lanes.any()) return;
  if (entries_in_use() > 1) {
    remove(paths_.size() - 1);
  } else {
    paths_.clear();
  }
}

void PathTable::wait(LaneMask lanes) {
  waiting_ |= lanes;
  const Path running = paths_.back();
  if (running.lanes == lanes) return;
  paths_.back().lanes = lanes;
  add({{running.at.pc + 1, running.at.depth}, running.lanes - lanes});
}

void PathTable::resume(LaneMask lanes) {
  waiting_ -= lanes;
  for (size_t i = paths_.size(); i-- > 0;) {
    const Path released{{paths_[i].at.pc + 1, paths_[i].at.depth}, paths_[i].lanes & lanes};
    if (released.lanes.none()) continue;
    lanes -= released.lanes;
    const auto there = std::find_if(paths_.begin(), paths_.end(), [&](const Path& path) {
      return path.at == released.at && is_runnable(path) && !path.lanes.overlaps(lanes);
    });
    if (there != paths_.end()) {
      there->lanes |= released.lanes;
      paths_[i].lanes -= released.lanes;
      if (paths_[i].lanes.none()) remove(i);
    } else if (released.lanes == paths_[i].lanes) {
      ++paths_[i].at.pc;
    } else {
      paths_[i].lanes -= released.lanes;
      add(released);
    }
  }
}

std::vector<StackEntry> PathTable::entries() const {
  std::vector<StackEntry> all;
  all.reserve(paths_.size());
  for (auto path = paths_.rbegin(); path != paths_.rend(); ++path) all.push_back({*path, {}});
  return all;
}

}  // namespace heddle
