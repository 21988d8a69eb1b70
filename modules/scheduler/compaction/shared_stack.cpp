#include "modules/scheduler/compaction/shared_stack.hpp"

#include <algorithm>
#include <optional>

namespace heddle {

void SharedStack::add(const Warp& member) {
  members_.push_back(&member);
  entries_.front().lanes.push_back(member.live);
}

bool SharedStack::can_run(const Entry& entry, unsigned member) const {
  const Path& path = members_[member]->path;
  return path.lanes.overlaps(entry.lanes[member]) && path.at != entry.join;
}

std::span<const SharedStack::Entry> SharedStack::settle() {
  const auto is_open = [&](const Entry& entry) {
    for (unsigned member = 0; member < members_.size(); ++member) {
      if (can_run(entry, member) || is_blocked(entry, member)) return true;
    }
    return false;
  };
  while (entries_.size() > 1 && !is_open(entries_.back())) entries_.pop_back();
  return entries_;
}

void SharedStack::branch(size_t level, std::vector<LaneMask> lanes, Position join) {
  // A warp that has parted has chosen its first side, and the others go with it.
  std::optional<Position> first_side;
  std::optional<Position> last_seen;
  bool has_parted = false;
  for (unsigned member = 0; member < members_.size(); ++member) {
    const Path& path = members_[member]->path;
    if (lanes[member].none()) continue;
    has_parted |= path.lanes != lanes[member] || last_seen.value_or(path.at) != path.at;
    last_seen = path.at;
    if (!first_side && path.lanes.any() && (lanes[member] - path.lanes).any() &&
        lanes[member].contains(path.lanes))
      first_side = path.at;
  }
  if (!has_parted) return;

  // A loop's branch would otherwise add an entry on every trip.
  if (Entry& parent = entries_[level]; level != 0 && parent.join == join) {
    for (unsigned member = 0; member < members_.size(); ++member)
      parent.lanes[member] -= lanes[member];
    if (std::ranges::none_of(parent.lanes, &LaneMask::any))
      entries_.erase(entries_.begin() + level);
  }
  std::vector<LaneMask> first(members_.size());
  for (unsigned member = 0; member < members_.size(); ++member) {
    const Path& path = members_[member]->path;
    if (path.at == first_side) first[member] = path.lanes & lanes[member];
    lanes[member] -= first[member];
  }
  push(std::move(lanes), join);
  push(std::move(first), join);
}

void SharedStack::push(std::vector<LaneMask> lanes, Position join) {
  if (std::ranges::any_of(lanes, &LaneMask::any)) entries_.push_back({std::move(lanes), join});
}

}  // namespace heddle
