#include "runtime/sampling/stretches.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "modules/dispatch/block_dispatcher.hpp"
#include "modules/gpu/timed_launch.hpp"
#include "runtime/sampling/drift.hpp"
#include "runtime/sampling/likeness.hpp"
#include "runtime/sampling/uneven_loops.hpp"
#include "runtime/sampling/window.hpp"

namespace heddle {
namespace {

constexpr uint64_t kMostLegs = 32;
/// Fewer are timed whole in about the time that it takes to build and warm the trials' GPUs.
constexpr uint64_t kFewestOperations = 1 << 20;

// These are shares of the launch's operations.
/// How long the GPU may wait for a long block before its leg has to be in the tail.
constexpr double kOverhang = 0.005;
/// A phase is charged at the rate of the most like one, if that should cost the launch less error.
constexpr double kHarmlessGuess = 0.004;
/// So is one whose trial would time five times as much as the error that it saves.
constexpr double kErrorForTime = 0.2;
/// Where stretches promise to take more, a replay of the dispatch is tried first.
constexpr double kWorthReplay = 0.15;
/// No trial begins if they promise to take more.
constexpr double kMostPlanned = 0.35;
/// If the interval is wider, the launch is timed whole.
constexpr double kWidestInterval = 0.12;
/// A phase gets a second stretch while less has been timed, and more if its stretches disagree.
constexpr double kBudget = 0.025;
constexpr double kBudgetInDoubt = 0.15;

constexpr double kAgreement = 0.02;
/// For what no stretch shows, such as caches that were warmed a little differently.
constexpr double kLeastError = 0.02;
constexpr double kWorstGuess = 0.4;

struct Phase {
  std::vector<size_t> legs;
  Work work;
  std::vector<Window> windows;
  bool is_elusive = false;  ///< A trial has missed it.
  double last_trial = 0;    ///< What that timed, as a share of the launch.

  /// For so many operations at the mean rate of its windows.
  Estimate cost_of(double operations) const {
    Estimate cost;
    for (const Window& window : windows) cost += window.cost_of(ratio(operations, windows.size()));
    return cost;
  }
};

/// Two measured phases, or one twice, that stand for another.
struct Guess : Mixture {
  const Phase* first;
  const Phase* second;

  Estimate cost_of(double operations) const {
    Estimate cost = first->cost_of(share_of_first * operations);
    cost += second->cost_of((1 - share_of_first) * operations);
    return cost;
  }
};

/// Puts each leg with the first phase whose first leg is like it.
std::vector<Phase> find_phases(std::span<const Work> legs) {
  std::vector<Phase> phases;
  for (size_t leg = 0; leg < legs.size(); ++leg) {
    auto phase = std::ranges::find_if(
        phases, [&](const Phase& each) { return distance(legs[each.legs[0]], legs[leg]) <= 1; });
    if (phase == phases.end()) phase = phases.emplace(phase);
    phase->legs.push_back(leg);
    phase->work += legs[leg];
  }
  return phases;
}

/// The standard error of a phase's rate, as a fraction, from the halves of its windows.
double standard_error(const std::vector<Window>& windows) {
  std::vector<double> rates;
  for (const Window& window : windows) {
    for (const double side : {-0.5, 0.5})
      rates.push_back(std::log(window.cycles_per_operation()) + side * window.spread);
  }
  const auto count = static_cast<double>(rates.size());
  const double mean = std::reduce(rates.begin(), rates.end()) / count;
  double squares = 0;
  for (const double rate : rates) squares += (rate - mean) * (rate - mean);
  return std::sqrt(squares / (count - 1) / static_cast<double>(windows.size()));
}

class Estimator {
 public:
  Estimator(const SurveyedLaunch& launch, uint64_t& timed) : launch_(launch), timed_(timed) {}

  std::optional<Estimate> estimate() {
    const size_t tail = find_tail();
    phases_ = find_phases(legs_.first(tail));
    if (!may_be_loop(whole_) && least_timed(tail) > kWorthReplay) {
      if (const auto cost = estimate_uneven_loops(launch_, timed_)) return concluded(*cost);
    }
    if (std::ranges::none_of(legs_, may_be_loop) && least_timed(tail) > kMostPlanned)
      return std::nullopt;
    while (Phase* phase = most_in_doubt()) add_window(*phase);
    Estimate total = measure_tail(tail, sum_of(legs_.subspan(tail)));
    for (Phase& phase : phases_) {
      while (wants_another_window(phase)) add_window(phase);
    }
    Estimate body;
    for (const Phase& phase : phases_) body += cost_of(phase);
    if (tail != 0 && tail + 1 == legs_.size()) total = with_drift(total, body.cycles);
    total += body;
    return concluded(std::move(total));
  }

 private:
  std::optional<Estimate> concluded(Estimate total) const {
    total.error += kLeastError * total.cycles;
    if (total.error > kWidestInterval * total.cycles) return std::nullopt;
    add_lane_counts(total.counts, launch_.grid);
    return total;
  }

  double share_of(const Work& work) const { return ratio(work.operations, whole_.operations); }

  /// The first leg that has a block which may still be running when all later ones are done. A
  /// block of the usual length lives for one wave.
  size_t find_tail() const {
    const double usual_path = ratio(whole_.paths, whole_.blocks);
    const double wave_share = ratio(launch_.wave(), whole_.blocks);
    double share_after = 1;
    for (size_t leg = 0; leg + 1 < legs_.size(); ++leg) {
      share_after -= share_of(legs_[leg]);
      const double own_path = std::max(usual_path, ratio(legs_[leg].paths, legs_[leg].blocks));
      const double longer_by =
          (static_cast<double>(legs_[leg].longest_path) - own_path) / usual_path;
      if (longer_by * wave_share > share_after + kOverhang) return leg;
    }
    return legs_.size() - 1;
  }

  /// The share that the tail would take, and a short stretch of each large phase.
  double least_timed(size_t tail) const {
    const auto is_large = [&](const Phase& phase) { return share_of(phase.work) > 0.25; };
    const auto trials = std::max<ptrdiff_t>(std::ranges::count_if(phases_, is_large), 1);
    return share_of(sum_of(legs_.subspan(tail))) +
           ratio(trials * kWavesOfStretch * launch_.wave(), whole_.blocks);
  }

  Estimate measure_tail(size_t leg, const Work& work) {
    Trial trial(launch_, leg, timed_);
    return work.blocks <= launch_.wave() ? measure_last_wave(trial, work)
                                         : measure_to_end(trial, work);
  }

  /// It matters where blocks are long, and so a wave can be much of the launch.
  Estimate with_drift(const Estimate& last_wave, double cycles_before) {
    const Work& work = legs_.back();
    if (!may_be_loop(whole_)) return last_wave;
    Trial lone(launch_, legs_.size() - 1, timed_, {.skipped = work.blocks - 1});
    lone.run_to(2 * work.operations / work.blocks);
    if (!lone.has_ended()) return last_wave;
    const uint64_t waves = (whole_.blocks - work.blocks) / launch_.wave();
    return allow_for_drift(last_wave, {.waves_before = waves,
                                       .fullness = ratio(work.blocks, launch_.wave()),
                                       .life_alone = static_cast<double>(lone.cycles()),
                                       .life_in_crowd = ratio(cycles_before, waves)});
  }

  /// The measured phase that is most like this one, or the two of which it is most like a mixture,
  /// as a leg is in which one gives way to the other.
  std::optional<Guess> guess_for(const Phase& phase) const {
    std::optional<Guess> best;
    for (const Phase& one : phases_) {
      for (const Phase& other : std::span(phases_.data(), &one + 1)) {
        if (one.windows.empty() || other.windows.empty()) continue;
        const Mixture mixture = nearest_mixture(phase.work, one.work, other.work);
        if (!best || mixture.distance < best->distance) best = Guess{mixture, &one, &other};
      }
    }
    return best;
  }

  /// By how much a guess may be wrong, as a fraction.
  double doubt(const Guess& guess) const {
    return std::min(kWorstGuess, sensitivity_.miss_at(guess.distance));
  }

  double wave_operations(const Phase& phase) const {
    return ratio(launch_.wave() * phase.work.operations, phase.work.blocks);
  }

  /// What a trial of it would gain, less what that would cost.
  double worth_of_trial(const Phase& phase) const {
    if (!phase.windows.empty() || phase.is_elusive) return 0;
    const std::optional<Guess> guess = guess_for(phase);
    if (!guess) return share_of(phase.work);
    const double timed = ratio(kWavesOfStretch * wave_operations(phase), whole_.operations);
    return share_of(phase.work) * doubt(*guess) - std::max(kHarmlessGuess, kErrorForTime * timed);
  }

  /// Null once all that are left are better guessed.
  Phase* most_in_doubt() {
    const auto worth = [&](const Phase& phase) { return worth_of_trial(phase); };
    const auto most = std::ranges::max_element(phases_, {}, worth);
    return most != phases_.end() && worth(*most) > 0 ? &*most : nullptr;
  }

  /// The operations from one of its legs on, until another phase begins.
  uint64_t room_in(const Phase& phase, size_t index) const {
    uint64_t room = legs_[phase.legs[index]].operations;
    for (++index; index < phase.legs.size() && phase.legs[index] == phase.legs[index - 1] + 1;
         ++index)
      room += legs_[phase.legs[index]].operations;
    return room;
  }

  /// They start at a quarter, three fifths, and then in the gaps of the phase; but earlier, if the
  /// trial would soon run out of it.
  void add_window(Phase& phase) {
    constexpr std::array kPlaces = {0.25, 0.6, 0.05, 0.75, 0.42};
    size_t index =
        std::lround(kPlaces.at(phase.windows.size()) * static_cast<double>(phase.legs.size() - 1));
    const auto wanted = static_cast<uint64_t>(2 * kWavesOfStretch * wave_operations(phase));
    while (index > 0 && room_in(phase, index) < wanted &&
           room_in(phase, index - 1) > room_in(phase, index)) {
      --index;
    }
    Trial trial(launch_, phase.legs[index], timed_);
    std::optional<Window> window = measure_steady(trial, phase.work, room_in(phase, index));
    phase.is_elusive = !window;
    phase.last_trial = ratio(trial.operations(), whole_.operations);
    if (!window) return;
    if (const std::optional<Guess> guess = guess_for(phase); guess && phase.windows.empty()) {
      sensitivity_.learn(guess->distance,
                         guess->cost_of(static_cast<double>(window->operations)).cycles,
                         window->cost.cycles);
    }
    phase.windows.push_back(std::move(*window));
  }

  bool wants_another_window(const Phase& phase) const {
    constexpr size_t kMostWindows = 5;
    const size_t count = phase.windows.size();
    if (count == 0 || count == kMostWindows || phase.is_elusive ||
        3 * (count + 1) > phase.legs.size())
      return false;
    const double spent = ratio(timed_, whole_.operations);
    const bool is_in_doubt = standard_error(phase.windows) * share_of(phase.work) >
                             std::max(kAgreement, phase.last_trial) / 2;
    return is_in_doubt ? spent < kBudgetInDoubt : count == 1 && spent < kBudget;
  }

  Estimate cost_of(const Phase& phase) const {
    const std::optional<Guess> guess = phase.windows.empty() ? guess_for(phase) : std::nullopt;
    if (phase.windows.empty() && !guess) throw Trial::Failure();
    const auto operations = static_cast<double>(phase.work.operations);
    Estimate cost = guess ? guess->cost_of(operations) : phase.cost_of(operations);
    const double error = guess ? doubt(*guess) : 2 * standard_error(phase.windows);
    cost.error += error * cost.cycles;
    return cost;
  }

  const SurveyedLaunch& launch_;
  uint64_t& timed_;
  const std::span<const Work> legs_ = launch_.survey.legs();
  const Work& whole_ = launch_.work;
  std::vector<Phase> phases_;
  Sensitivity sensitivity_;
};

}  // namespace

std::vector<uint64_t> plan_legs(uint64_t blocks, uint64_t wave) {
  const uint64_t waves = ceil_div(blocks, wave);
  std::vector<uint64_t> firsts;
  for (uint64_t first = 0; first + 1 < waves; first += ceil_div(waves, kMostLegs))
    firsts.push_back(first * wave);
  firsts.push_back((waves - 1) * wave);
  return firsts;
}

std::optional<Estimate> estimate_from_stretches(const SurveyedLaunch& launch, uint64_t& timed) {
  // Another policy would not take the blocks in the order of their legs.
  const bool is_in_order = launch.grid.environment.config[kDispatchPolicy] == "round_robin";
  const auto is_empty = [](const Work& leg) { return leg.blocks == 0 || leg.operations == 0; };
  if (!is_in_order || launch.work.operations < kFewestOperations || launch.survey.legs_overlap ||
      std::ranges::any_of(launch.survey.legs(), is_empty)) {
    return std::nullopt;
  }
  try {
    return Estimator(launch, timed).estimate();
  } catch (const Trial::Failure&) {
    return std::nullopt;
  }
}

}  // namespace heddle
