#include "arch/execution/survey.hpp"

#include <algorithm>
#include <utility>

namespace heddle {

void Work::operator+=(const Work& other) {
  blocks += other.blocks;
  operations += other.operations;
  executions.resize(other.executions.size());
  std::ranges::transform(executions, other.executions, executions.begin(), std::plus());
  memory.touches += other.memory.touches;
  memory.sectors += other.memory.sectors;
  memory.fresh_lines += other.memory.fresh_lines;
  memory.written_back += other.memory.written_back;
  longest_path = std::max(longest_path, other.longest_path);
  paths += other.paths;
  squared_paths += other.squared_paths;
}

Work sum_of(std::span<const Work> legs) {
  Work sum;
  for (const Work& leg : legs) sum += leg;
  return sum;
}

Survey::Survey(Trail& kept, Journal& reused, std::vector<uint64_t> first_blocks)
    : trail(kept),
      journal(&reused),
      first_blocks_(std::move(first_blocks)),
      legs_(1),
      counts_(trail.counts()) {
  reused.clear();
  trail.begin_leg();
}

Survey::~Survey() {
  if (journal != nullptr) trail.end_legs();
}

void Survey::pass_milestone(const Profile& profile) {
  end(profile);
  legs_.emplace_back();
  trail.begin_leg();
  if (journal != nullptr) journal->begin_chapter();
}

void Survey::end(const Profile& profile) {
  Work& leg = legs_.back();
  executions_.resize(profile.operations.size());
  for (size_t pc = 0; pc < executions_.size(); ++pc) {
    const uint64_t so_far = profile.operations[pc].executions;
    leg.operations += leg.executions.emplace_back(so_far - std::exchange(executions_[pc], so_far));
  }
  const Trail::Counts before = std::exchange(counts_, trail.counts());
  leg.memory = {counts_.touches - before.touches, counts_.sectors - before.sectors,
                counts_.fresh_lines - before.fresh_lines,
                counts_.written_back - before.written_back};
}

void Survey::note_block(uint64_t number, uint64_t longest_path) {
  if (legs_.empty()) return;
  constexpr uint64_t kMostPaths = 1 << 16;
  if (number < kMostPaths) {
    paths_.resize(std::max<size_t>(paths_.size(), number + 1));
    paths_[number] = longest_path;
  }
  Work& leg = legs_.back();
  const auto path = static_cast<double>(longest_path);
  ++leg.blocks;
  leg.longest_path = std::max(leg.longest_path, longest_path);
  leg.paths += path;
  leg.squared_paths += path * path;
}

}  // namespace heddle
