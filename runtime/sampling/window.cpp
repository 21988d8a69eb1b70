#include "runtime/sampling/window.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/sampling/likeness.hpp"

namespace heddle {
namespace {

/// Long enough for the queues of the memory system to fill, and for its swings to even out.
constexpr Cycle kShortestPart = 1500;
/// Blocks that start together load DRAM's channels evenly. Where the pins are this busy, the rate
/// falls by up to a sixth as the blocks drift apart, which takes so many cycles, and then swings.
constexpr double kBusyDram = 0.5;
constexpr Cycle kDramSettling = 9000;
/// Of the launch, for each half of a window.
constexpr double kHalfShare = 0.002;
constexpr double kSteadySpread = 0.04;
/// A window that a longer one might steady is taken as it is, rather than time more of the launch.
constexpr double kShareForSteadiness = 0.06;
/// With a wider spread it may be of no use, and all of the launch be timed.
constexpr double kWildSpread = 0.08;
constexpr double kShareForTaming = 0.35;
/// A first wave, whose blocks start together, can be so much slower than the rest.
constexpr double kFirstWaveError = 0.025;
/// So a loop is measured in the second, if that takes no more of the launch.
constexpr double kShareForSecondWave = 0.07;
/// Whole waves have the mix of their blocks, unless those wait for each other in loops.
constexpr double kWaveMixTolerance = 0.1;
constexpr double kWorstMix = 0.25;
/// A loop must also be so long that a block's start and its end hardly count.
constexpr double kMostOfLoop = 0.4;
constexpr double kLongLife = 30'000;      // In cycles,
constexpr uint64_t kShortestLoop = 1024;  // and in operations of a warp.
/// In cycles: what such a block loses where it starts and ends. Others of its SM may fill the gap.
constexpr double kLossAtEnds = 1000;
/// One wave is enough for a window if it runs this nearly as fast as those before it did.
constexpr double kSettledSpread = 0.01;

uint64_t rounded(double count) { return std::max<uint64_t>(std::llround(count), 1); }

bool keeps_dram_busy(Trial& trial) {
  return trial.read().cost.counts.ratio("dram.data_clocks", "dram.clocks") > kBusyDram;
}

void let_dram_settle(Trial& trial) {
  if (trial.cycles() >= kDramSettling || !keeps_dram_busy(trial)) return;
  // With two parts, each rounded up to whole waves.
  if (!trial.can_afford(ratio(3 * kDramSettling * trial.operations(), trial.cycles())))
    throw Trial::Failure();
  trial.run_for(kDramSettling - trial.cycles());
}

/// Runs at least so many operations, and long enough for swings to even out, in whole steps.
void run_part(Trial& trial, uint64_t operations, uint64_t step) {
  const uint64_t start = trial.operations();
  trial.run_for(keeps_dram_busy(trial) ? kDramSettling / 2 : kShortestPart);
  trial.run_to(start +
               ceil_div(std::max({operations, trial.operations() - start, uint64_t{1}}), step) *
                   step);
}

/// Stores and reductions are not waited for, and can pile up before a busy slice for many waves.
/// Once the queues are full, the SMs go only as fast as L2 takes them.
double slowing_by_backlog(const Estimate& cost, uint64_t sms) {
  const Statistics& counts = cost.counts;
  const double held_sms = ratio(counts["interconnect.stalls.slice_queue"], cost.cycles);
  const uint64_t taken = counts["l2.written_sectors"] + counts["l2.atomic_sectors"];
  if (2 * held_sms < static_cast<double>(sms) || taken == 0) return 1;
  return std::max(1.0, ratio(counts["l1.written_sectors"], taken));
}

double spread_of(const Window& one, const Window& other) {
  const double a = one.cycles_per_operation();
  const double b = other.cycles_per_operation();
  return 2 * std::fabs(a - b) / (a + b);
}

/// From the first of the readings to the last, with the spread between its halves.
Window window_over(std::span<const Trial::Reading> readings, const Trial& trial) {
  const auto between = [&](const Trial::Reading& from, const Trial::Reading& to) {
    Window window(from, to);
    window.cost = window.cost.scaled(
        1, slowing_by_backlog(window.cost, trial.launch().grid.environment.sm_count));
    return window;
  };
  Window window = between(readings.front(), readings.back());
  if (readings.size() == 2) return window;
  const Trial::Reading& middle = readings[readings.size() / 2];
  window.spread = spread_of(between(readings.front(), middle), between(middle, readings.back()));
  return window;
}

Window run_window(Trial& trial, uint64_t half) {
  std::vector readings{trial.read()};
  for (int part = 0; part < 2; ++part) {
    run_part(trial, half, 1);
    readings.push_back(trial.read());
  }
  return window_over(readings, trial);
}

uint64_t share_of_launch(const Trial& trial, double share) {
  return rounded(share * static_cast<double>(trial.launch().work.operations));
}

/// A window within the life of one wave of blocks, if one can stand for all of it. That is the
/// first wave, unless there is `room` to wait for the second at little cost.
std::optional<Window> measure_loop(Trial& trial, const Work& like, double wave_operations,
                                   uint64_t room) {
  uint64_t half = share_of_launch(trial, kHalfShare);
  if (!may_be_loop(like) || wave_operations < 8 * static_cast<double>(half)) return std::nullopt;
  trial.run_for(kShortestPart);
  const auto life = [&] { return wave_operations * ratio(trial.cycles(), trial.operations() + 1); };
  if (life() < kLongLife / 2) return std::nullopt;
  // Warps that start together take some rounds of their loop to spread out over it.
  const double path_share = ratio(kShortestLoop / 8, like.longest_path);
  half = std::max(half, rounded(path_share * wave_operations));
  const bool waits =
      life() > kLongLife && 3 * wave_operations <= static_cast<double>(room) &&
      rounded((1 + kMostOfLoop) * wave_operations) <= share_of_launch(trial, kShareForSecondWave);
  if (waits) trial.run_to(rounded(wave_operations));
  run_part(trial, half, 1);
  let_dram_settle(trial);
  const double end = ((waits ? 1 : 0) + kMostOfLoop) * wave_operations;
  for (; life() > kLongLife && !trial.has_ended(); half *= 2) {
    if (static_cast<double>(trial.operations() + 2 * half) > end) break;
    Window window = run_window(trial, half);
    if (trial.has_ended()) break;
    if (mix_distance(window.executions, like.executions) > kLoopMixTolerance ||
        window.spread > kSteadySpread) {
      continue;
    }
    const double loss = kLossAtEnds * ratio(window.operations, wave_operations);
    window.cost.cycles += loss / trial.launch().occupancy.blocks_per_sm;
    window.cost.error += loss + (waits ? 0 : kFirstWaveError * window.cost.cycles);
    return window;
  }
  return std::nullopt;
}

/// Times whole waves of `step` operations, and more while their rate wavers. The first third is
/// left out. `early` was read before the trial had settled.
std::optional<Window> measure_waves(Trial& trial, const Work& like, const Trial::Reading& early,
                                    uint64_t step, uint64_t room) {
  std::vector readings{trial.read()};
  const uint64_t start = trial.operations();
  const double weight = ratio(like.operations, trial.launch().work.operations);
  for (uint64_t part = share_of_launch(trial, kHalfShare); trial.is_full();) {
    run_part(trial, part, step);
    if (!trial.is_full()) break;
    readings.push_back(trial.read());
    Window window = window_over(std::span(readings).subspan((readings.size() - 1) / 3), trial);
    if (readings.size() == 2) {
      // Too little of a wave has another mix than the whole.
      if (start - early.operations < step / 2) continue;
      window.spread = spread_of(window_over(std::array{early, readings[0]}, trial), window);
      if (window.spread > kSettledSpread) continue;
    }
    part = std::max(part, (trial.operations() - start) / 4);
    const uint64_t after_another = trial.operations() + std::max(part, step);
    const bool has_room =
        after_another + step <= room && trial.can_afford(static_cast<double>(after_another));
    const double share =
        window.spread * weight > kWildSpread ? kShareForTaming : kShareForSteadiness;
    const bool wants_another =
        window.spread > kSteadySpread && has_room && after_another <= share_of_launch(trial, share);
    const double mix = mix_distance(window.executions, like.executions);
    if (mix <= kWaveMixTolerance && !wants_another) return window;
    if (has_room) continue;
    if (mix > kWorstMix) break;
    window.cost.error += mix * window.cost.cycles;
    return window;
  }
  return std::nullopt;
}

}  // namespace

bool may_be_loop(const Work& work) {
  const bool is_even =
      static_cast<double>(work.longest_path) < 1.1 * ratio(work.paths, work.blocks);
  return is_even && work.longest_path >= kShortestLoop;
}

Window::Window(const Trial::Reading& from, const Trial::Reading& to)
    : cost(to.cost), operations(to.operations - from.operations), executions(to.executions) {
  // The stalls of each line are not kept apart by time.
  cost.stalls = to.cost.scaled(1, 1 - from.cost.cycles / to.cost.cycles).stalls;
  cost.cycles -= from.cost.cycles;
  cost.counts -= from.cost.counts;
  std::ranges::transform(executions, from.executions, executions.begin(), std::minus());
}

Estimate Window::cost_of(double count) const {
  const double factor = ratio(count, operations);
  return cost.scaled(factor, factor);
}

std::optional<Window> measure_steady(Trial& trial, const Work& like, uint64_t room) {
  const double wave_operations = ratio(like.operations * trial.launch().wave(), like.blocks);
  if (auto window = measure_loop(trial, like, wave_operations, room)) return window;

  // The GPU has its usual share of long blocks only once the first of those have ended.
  const double life_of_long_blocks =
      like.squared_paths * static_cast<double>(like.blocks) / (like.paths * like.paths);
  const uint64_t step = rounded(wave_operations);
  const uint64_t warm_up = rounded(2 * life_of_long_blocks - 1) * step;
  if (!trial.can_afford(static_cast<double>(warm_up + step))) throw Trial::Failure();
  trial.run_for(kShortestPart);
  const Trial::Reading early = trial.read();
  trial.run_to(warm_up);
  let_dram_settle(trial);
  trial.run_to(ceil_div(trial.operations() - step / 16, step) * step);
  return measure_waves(trial, like, early, step, room);
}

Estimate measure_last_wave(Trial& trial, const Work& work) {
  const std::optional<Window> loop =
      measure_loop(trial, work, static_cast<double>(work.operations), 0);
  if (!loop) return measure_to_end(trial, work);

  // The launch ends with its slowest SM. That may stay as slow, or gain what the others leave it
  // and end with those that have as many blocks.
  const std::vector<uint64_t> blocks = trial.resident_by_sm();
  const uint64_t most = std::ranges::max(blocks);
  Trial::Reading now = trial.read();
  uint64_t least_done = UINT64_MAX;
  uint64_t done = 0;
  for (size_t sm = 0; sm < blocks.size(); ++sm) {
    if (blocks[sm] != most) continue;
    least_done = std::min(least_done, now.by_sm[sm]);
    done += now.by_sm[sm];
  }
  const auto parts_left = [&](double done_by_one) {
    return (ratio(most * work.operations, work.blocks) / std::max(done_by_one, 1.0) - 1) *
           ratio(now.operations, loop->operations);
  };
  const double early = parts_left(ratio(done, std::ranges::count(blocks, most)));
  const double late = parts_left(static_cast<double>(least_done));
  now.cost += loop->cost.scaled(ratio(work.operations - now.operations, loop->operations),
                                (early + late) / 2);
  now.cost.error += kSteadySpread * now.cost.cycles + (late - early) / 2 * loop->cost.cycles;
  return now.cost;
}

Estimate measure_to_end(Trial& trial, const Work& work) {
  if (!trial.has_ended() && !trial.can_afford(static_cast<double>(work.operations)))
    throw Trial::Failure();
  trial.run_to(rounded((1 + kWaveMixTolerance) * static_cast<double>(work.operations)));
  if (!trial.has_ended() || ratio(trial.operations(), work.operations) < 1 - kWaveMixTolerance)
    throw Trial::Failure();
  return trial.read().cost;
}

}  // namespace heddle
