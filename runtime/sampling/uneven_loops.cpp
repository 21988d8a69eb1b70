#include "runtime/sampling/uneven_loops.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "modules/gpu/timed_launch.hpp"
#include "modules/messages/machine.hpp"
#include "runtime/sampling/dispatch_replay.hpp"
#include "runtime/sampling/likeness.hpp"
#include "runtime/sampling/window.hpp"

namespace heddle {
namespace {

/// In operations of a warp. Over fewer, a trial would see mostly how blocks start.
constexpr double kShortestReach = 768;
/// Of the shortest block, so that none ends in a trial.
constexpr double kFarthestReach = 0.6;
/// Of the launch, for the trials on one SM and again for that of all: as a rule, and at most.
constexpr double kUsualShare = 0.02;
constexpr double kLargestShare = 0.15;
/// A block's length is that of its longest warp, and the others must have so much of it.
constexpr double kEvenWarps = 0.9;
/// SMs that slow each other by more would gain on each other's ends, which no replay shows.
constexpr double kMostCrowding = 0.08;
constexpr double kReplayError = 0.02;
/// Where a block does not cover the schedulers evenly, its pace also depends on which it gets.
constexpr double kErrorOfPlace = 0.05;

/// A window of a trial, and how far each resident block came in it, the oldest first.
struct Lap {
  Window window;
  std::vector<double> paces;
};

/// From when the leading block has done a third of `reach` until it has done all of that.
std::optional<Lap> run_lap(Trial& trial, double reach) {
  constexpr Cycle kStep = 128;
  const auto lead = [&](double mark) {
    std::vector<double> done;
    do {
      trial.run_for(kStep);
      done = trial.progress_by_block();
    } while (!trial.has_ended() && (done.empty() || std::ranges::max(done) < mark));
    return done;
  };
  const std::vector<double> before = lead(reach / 3);
  const Trial::Reading start = trial.read();
  std::vector<double> paces = lead(reach);
  if (trial.has_finished_block() || paces.size() != before.size()) return std::nullopt;
  const Window window(start, trial.read());
  if (mix_distance(window.executions, trial.launch().work.executions) > kLoopMixTolerance)
    return std::nullopt;
  for (size_t block = 0; block < paces.size(); ++block)
    paces[block] = (paces[block] - before[block]) / window.cost.cycles;
  return Lap{window, std::move(paces)};
}

/// Whether a lone block's warps do. If not, its last would run on with the SM half empty.
bool keeps_together(const Trial& trial) {
  return static_cast<double>(trial.least_progress()) >= kEvenWarps * trial.progress_by_block()[0];
}

/// Whether its blocks differ in nothing but their lengths.
bool is_one_loop(const SurveyedLaunch& launch) {
  const Work& whole = launch.work;
  const auto is_alike = [&](Work leg) {
    leg.paths = whole.paths * ratio(leg.blocks, whole.blocks);
    return distance(leg, whole) <= 1;
  };
  return ratio(whole.operations, whole.paths * launch.grid.warps_per_block) >= kEvenWarps &&
         std::ranges::all_of(launch.survey.legs(), is_alike);
}

/// How far each of so many blocks may be run.
double reach_for(uint64_t blocks, const SurveyedLaunch& launch) {
  const double whole = ratio(launch.work.paths, blocks);
  const auto shortest = static_cast<double>(std::ranges::min(launch.survey.paths_by_block()));
  return std::min({std::max(kUsualShare * whole, kShortestReach), kLargestShare * whole,
                   kFarthestReach * shortest});
}

double sum(const std::vector<double>& paces) { return std::reduce(paces.begin(), paces.end()); }

/// The pace of the whole GPU over what the SMs would make of so many blocks, each on its own.
double crowding_of(const Lap& lap, const Paces& paces, uint64_t sms) {
  const uint64_t blocks = lap.paces.size();
  double alone = 0;
  for (uint64_t sm = 0; sm < std::min(sms, blocks); ++sm)
    alone += sum(paces[ceil_div(blocks - sm, sms) - 1]);
  return sum(lap.paces) / alone;
}

/// A quarter of the way to equal shares.
Paces with_less_favour(Paces paces) {
  for (std::vector<double>& row : paces) {
    const double mean = ratio(sum(row), row.size());
    for (double& pace : row) pace += (mean - pace) / 4;
  }
  return paces;
}

/// The lap's counters, for SMs that hold fewer blocks towards the end and then none.
Estimate spread_over(const Replay& replay, const Lap& lap, const SurveyedLaunch& launch) {
  const Environment& device = launch.grid.environment;
  const double busy =
      ratio(replay.busy_cycles, std::min<uint64_t>(device.sm_count, lap.paces.size()));
  Estimate cost = lap.window.cost.scaled(ratio(launch.work.operations, lap.window.operations),
                                         busy / lap.window.cost.cycles);
  const double fullness = replay.block_cycles / (static_cast<double>(lap.paces.size()) * busy);
  cost.scale_warp_cycles(fullness);
  const double idle = std::max(replay.cycles - busy, 0.0);
  cost.counts.add(counter_of(Stall::no_warp),
                  std::llround(idle) * issue_slots_per_cycle(device.config));
  cost.cycles = replay.cycles;
  return cost;
}

}  // namespace

std::optional<Estimate> estimate_uneven_loops(const SurveyedLaunch& launch, uint64_t& timed) {
  const std::span<const uint64_t> lengths = launch.survey.paths_by_block();
  if (lengths.size() != launch.work.blocks || !is_one_loop(launch)) return std::nullopt;
  const uint64_t sms = launch.grid.environment.sm_count;
  const uint64_t resident = std::min<uint64_t>(lengths.size(), launch.wave());
  const uint64_t most = ceil_div(resident, sms);
  const double reach_on_all = reach_for(resident, launch);
  const double reach_on_one = reach_for(most * (most + 1) / 2, launch);
  if (std::min(reach_on_all, reach_on_one) < kShortestReach) return std::nullopt;

  Paces paces;
  while (paces.size() < most) {
    Trial trial(launch, 0, timed, {.blocks_on_one_sm = static_cast<unsigned>(paces.size() + 1)});
    std::optional<Lap> lap = run_lap(trial, reach_on_one);
    if (!lap || (paces.empty() && !keeps_together(trial))) return std::nullopt;
    paces.push_back(std::move(lap->paces));
  }
  Trial trial(launch, 0, timed);
  const std::optional<Lap> lap = run_lap(trial, reach_on_all);
  if (!lap) return std::nullopt;
  const double crowding = crowding_of(*lap, paces, sms);
  if (std::fabs(crowding - 1) > kMostCrowding) return std::nullopt;

  const Replay replay = replay_dispatch(lengths, paces, sms);
  Estimate cost = spread_over(replay, *lap, launch);
  // Which block ends last can turn on a small change of pace.
  const double otherwise = replay_dispatch(lengths, with_less_favour(paces), sms).cycles;
  cost.error = (kReplayError + std::fabs(crowding - 1)) * cost.cycles +
               std::fabs(otherwise - cost.cycles) / 2;
  if (launch.grid.warps_per_block % launch.grid.environment.config[kSchedulersPerSm] != 0)
    cost.error += kErrorOfPlace * cost.cycles;
  return cost;
}

}  // namespace heddle
