#include "runtime/sampling/trial.hpp"

#include <algorithm>

#include "arch/execution/rendezvous.hpp"
#include "arch/state/grid_share.hpp"
#include "modules/gpu/timed_launch.hpp"
#include "modules/messages/machine.hpp"
#include "runtime/sampling/likeness.hpp"

namespace heddle {
namespace {

constexpr Cycle kLongestStep = 1 << 11;
constexpr Cycle kShortestStep = 16;

Environment silenced(Environment environment) {
  environment.print = [](std::string_view /*text*/) {};
  return environment;
}

}  // namespace

Trial::Trial(const SurveyedLaunch& launch, size_t leg, uint64_t& timed, Excerpt excerpt)
    : launch_(launch),
      timed_(timed),
      first_block_(launch.survey.first_block(leg) + excerpt.skipped),
      config_(launch.grid.environment.config),
      occupancy_(launch.occupancy),
      environment_(silenced(launch.grid.environment)),
      grid_(launch.grid.launch, environment_),
      journal_(grid_.memory) {
  grid_.is_timed = true;
  if (excerpt.blocks_on_one_sm != 0) {
    config_.set(kSmCount.key(), 1);
    occupancy_.blocks_per_sm = excerpt.blocks_on_one_sm;
  }
  Gpu& gpu = gpu_.emplace(config_);
  launch.warmer.warm(gpu, leg, grid_.launch.program);
  launch.survey.journal->turn_to(leg);
  run_ = &gpu.start_at(first_block_, grid_, occupancy_, journal_);
  gpu.advance(environment_.config[kLaunchOverhead]);
}

Trial::~Trial() {
  gpu_.reset();
  journal_.turn_to(0);
}

Cycle Trial::cycles() const { return run_->elapsed() - environment_.config[kLaunchOverhead]; }

bool Trial::can_afford(double operations) const {
  return static_cast<double>(timed_ - operations_) + operations <=
         kMostTimed * static_cast<double>(launch_.work.operations);
}

bool Trial::is_full() const {
  return run_->blocks_done() + launch_.wave() <= grid_.launch.grid.volume();
}

void Trial::advance(Cycle cycles) {
  if (launch_.should_stop()) throw Failure();
  try {
    has_ended_ = !gpu_->advance(cycles).empty();
  } catch (const Fault&) {
    throw Failure();
  }
  timed_ -= operations_;
  operations_ = 0;
  for (const GridShare* share : run_->shares()) operations_ += share->profile.executions();
  timed_ += operations_;
}

void Trial::run_to(uint64_t operations) {
  while (operations_ < operations && !has_ended_) {
    // Half the way at the rate so far, so that it stops close behind the mark.
    const Cycle half = (operations - operations_) * cycles() / (2 * operations_ + 1);
    advance(std::clamp(half, kShortestStep, operations_ == 0 ? 4 * kShortestStep : kLongestStep));
  }
}

void Trial::run_for(Cycle cycles) {
  for (const Cycle end = run_->elapsed() + cycles; run_->elapsed() < end && !has_ended_;)
    advance(std::min(end - run_->elapsed(), kLongestStep));
}

bool Trial::has_finished_block() const { return run_->blocks_done() > first_block_; }

std::vector<double> Trial::progress_by_block() const {
  std::vector<double> progress;
  for (const RunningBlock* running : run_->resident_blocks()) {
    uint64_t operations = 0;
    for (const Warp& warp : running->block.warps) operations += warp.operations;
    progress.push_back(ratio(operations, grid_.warps_per_block));
  }
  return progress;
}

uint64_t Trial::least_progress() const {
  uint64_t least = UINT64_MAX;
  for (const RunningBlock* running : run_->resident_blocks()) {
    for (const Warp& warp : running->block.warps) least = std::min(least, warp.operations);
  }
  return least;
}

std::vector<uint64_t> Trial::resident_by_sm() const {
  const std::vector<GridShare*> shares = run_->shares();
  std::vector<uint64_t> blocks(shares.size());
  for (const RunningBlock* running : run_->resident_blocks())
    ++blocks[std::ranges::find(shares, running->block.share) - shares.begin()];
  return blocks;
}

Trial::Reading Trial::read() {
  Reading reading{
      {static_cast<double>(cycles()), 0, gpu_->counts_so_far(), {}}, operations_, {}, {}};
  Profile sum;
  sum.resize(grid_.program.operations.size());
  for (const GridShare* share : run_->shares()) {
    sum += share->profile;
    reading.by_sm.push_back(share->profile.executions());
  }
  for (const OperationProfile& each : sum.operations) reading.executions.push_back(each.executions);
  reading.cost.stalls = std::move(sum.stalls);
  return reading;
}

}  // namespace heddle
