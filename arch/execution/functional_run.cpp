#include "arch/execution/functional_run.hpp"

#include <algorithm>

#include "arch/execution/survey.hpp"

namespace heddle {
namespace {

/// Blocks that have each run so many operations while none ended are taken to wait for later ones.
constexpr Cycle kLongestLife = 1 << 24;

}  // namespace

FunctionalRun::FunctionalRun(Grid& grid, uint64_t max_resident_blocks, Cycle time_base,
                             Survey* survey)
    : grid_(grid), runner_(share_, time_base), survey_(survey), max_resident_(max_resident_blocks) {
  if (survey == nullptr) return;
  share_.touches = &touches_;
  if (survey->journal != nullptr) share_.port = &port_.emplace(grid.memory, *survey->journal);
}

FunctionalRun::State FunctionalRun::advance_to(Cycle time, Cycle undisturbed) {
  const Cycle horizon = std::max(time, undisturbed);
  for (find_work(horizon); !resident_.empty() || !run_ahead_.empty(); find_work(horizon)) {
    if (operations_ >= time) return State::running;
    if (!run_ahead_.empty()) {
      count_round_run_ahead();
    } else if (!run_round()) {
      return State::deadlocked;
    }
  }
  return State::finished;
}

void FunctionalRun::find_work(Cycle horizon) {
  if (run_ahead_.empty() && resident_.empty() && wanted_resident_ == 1 && operations_ < horizon) {
    speculation_.commit_next({started_, operations_, horizon, pass_milestone()}, run_ahead_);
  }
  if (run_ahead_.empty()) admit_blocks();
}

uint64_t FunctionalRun::pass_milestone() {
  const uint64_t end = grid_.launch.grid.volume();
  if (survey_ == nullptr) return end;
  if (started_ == survey_->milestone()) {
    survey_->legs_overlap |= !resident_.empty();
    survey_->pass_milestone(share_.profile);
  }
  return std::min(end, survey_->milestone());
}

bool FunctionalRun::is_ending_leg() const {
  return survey_ != nullptr && started_ == survey_->milestone() &&
         operations_ - last_end_ < kLongestLife * resident_.size();
}

void FunctionalRun::admit_blocks() {
  if (operations_ - last_change_ > BlockRunner::kPatience) {
    wanted_resident_ = std::min(2 * wanted_resident_, max_resident_);
    last_change_ = operations_;
  }
  while (resident_.size() < wanted_resident_ && !is_saturated() && !is_ending_leg()) {
    pass_milestone();
    const uint64_t cluster = started_ / grid_.layout.blocks();
    for (unsigned rank = 0; rank < grid_.layout.blocks(); ++rank, ++started_) {
      if (spare_.empty()) spare_.push_back(std::make_unique<UntimedBlock>(share_));
      resident_.push_back(std::move(spare_.back()));
      spare_.pop_back();
      resident_.back()->start(grid_.layout.number_of_block(cluster, rank));
    }
  }
}

bool FunctionalRun::run_round() {
  if (turn_ >= resident_.size()) turn_ = 0;
  UntimedBlock& block = *resident_[turn_];
  const Cycle before = operations_;
  try {
    operations_ += runner_.run_round(block, operations_);
  } catch (const Fault&) {
    operations_ = share_.now + 1;
    throw;
  }
  if (survey_ != nullptr) {
    survey_->trail.add(touches_.list());
    touches_.clear();
    if (block.has_finished()) survey_->note_block(block.running.block.number, block.longest_path());
  }
  if (block.has_finished()) {
    spare_.push_back(std::move(resident_[turn_]));
    resident_.erase(resident_.begin() + static_cast<ptrdiff_t>(turn_));
    last_change_ = last_end_ = operations_;
  } else {
    ++turn_;
  }
  idle_turns_ = operations_ == before ? idle_turns_ + 1 : 0;
  // A block that can do nothing may yet be let go by another of its cluster.
  return idle_turns_ == 0 || (grid_.has_clusters() && idle_turns_ < resident_.size());
}

void FunctionalRun::count_round_run_ahead() {
  operations_ += run_ahead_.front().operations;
  if (run_ahead_.front().ends_block) {
    if (survey_ != nullptr) survey_->note_block(started_, run_ahead_.front().longest_path);
    ++started_;
    last_change_ = last_end_ = operations_;
  }
  run_ahead_.pop_front();
}

bool FunctionalRun::is_saturated() const {
  return resident_.size() + grid_.layout.blocks() > max_resident_ ||
         started_ == grid_.launch.grid.volume();
}

std::vector<const RunningBlock*> FunctionalRun::resident_blocks() const {
  std::vector<const RunningBlock*> blocks;
  blocks.reserve(resident_.size());
  for (const auto& block : resident_) blocks.push_back(&block->running);
  std::ranges::sort(blocks, {}, [](const RunningBlock* running) { return running->block.number; });
  return blocks;
}

}  // namespace heddle
