#include "runtime/sampling/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "arch/isa/builtin/builtin.hpp"
#include "runtime/sampling/likeness.hpp"
#include "runtime/sampling/stretches.hpp"

namespace heddle {
namespace {

/// A launch that ran with cold code stands for later ones if it waited no more for instructions.
constexpr double kMostColdFetching = 0.05;
/// By how much a kernel's operations may differ between an untimed run and a timed one.
constexpr double kSameWork = 0.03;
/// While a run has timed more than this, its launches take rougher guesses, up to a limit.
constexpr double kAffordableShare = 0.02;
constexpr double kMostLeeway = 3;

/// A host that watches memory for a kernel's signs would see them come, go and come again.
bool may_signal_host(const Grid& grid) {
  const auto is_seen = [](const auto& allocation) {
    return allocation.kind != GlobalMemory::Kind::device;
  };
  const auto signals = [&](const Operation& op) {
    const std::string& text = grid.program.origin(op).text;
    return op.access != AccessKind::none && !op.stays_in_sm &&
           (text.find(".sys") != std::string::npos || text.find(".volatile") != std::string::npos);
  };
  return std::ranges::any_of(grid.memory.allocations(), is_seen) &&
         std::ranges::any_of(grid.program.operations, signals);
}

/// Whether it is hardly larger than work that could not be divided, and like it. After several
/// such `failures` of its kernel, other work is no more promising.
bool promises_no_more(const Work& work, const Work& other, unsigned failures) {
  constexpr unsigned kSeveral = 3;
  return ratio(work.operations, other.operations) < 1.1 &&
         (failures >= kSeveral || distance(work, other) <= 2);
}

}  // namespace

bool Sampler::can_sample(const Grid& grid) const {
  const auto known = kernels_.find(grid.launch.program);
  return (known == kernels_.end() || !known->second.depends_on_timing) &&
         grid.environment.observers.empty() && !grid.launch.is_cooperative() &&
         grid.program.clocks.empty() && !isa::reaches_beyond_sm(grid) && !may_signal_host(grid);
}

double Sampler::leeway_for(const Work& work) const {
  const double by_chance = std::sqrt(ratio(so_far_.operations, work.operations)) / 2;
  const double by_need = ratio(so_far_.timed_operations, so_far_.operations + 1) / kAffordableShare;
  return std::clamp(std::min(by_chance, by_need), 1.0, kMostLeeway);
}

void Sampler::remember(Kernel& kernel, const LaunchShape& shape, const Estimate& measured,
                       bool is_first) const {
  if (is_first) return kernel.kinds.learn_first(shape, measured);
  kernel.kinds.learn(shape, measured, leeway_for(shape.work),
                     ratio(kernel.operations + 1, so_far_.operations + 1));
}

void Sampler::count(Kernel& kernel, const Sampling& launch) {
  kernel.operations += launch.operations;
  so_far_.operations += launch.operations;
  so_far_.timed_operations += launch.timed_operations;
}

std::optional<Estimate> Sampler::estimate(const SurveyedLaunch& launch, Case& notes) {
  const Grid& grid = launch.grid;
  LaunchShape& shape = notes.shape.emplace(
      LaunchShape{launch.work, grid.threads_per_block, launch.wave(), grid.environment.sm_count});
  notes.is_cold = !launch.warmer.has_run(grid.launch.program);

  Kernel& kernel = kernels_[grid.launch.program];
  std::optional<Estimate> cost = kernel.kinds.estimate(shape, leeway_for(shape.work));
  if (!cost) {
    if (kernel.undivided && promises_no_more(shape.work, *kernel.undivided, kernel.failures))
      return std::nullopt;
    cost = estimate_from_stretches(launch, notes.sampling.timed_operations);
    if (!cost && notes.sampling.timed_operations != 0) {
      kernel.undivided = shape.work;
      ++kernel.failures;
    }
    if (!cost) return std::nullopt;
    kernel.failures = 0;
    remember(kernel, shape, *cost, notes.is_cold);
    launch.survey.journal->turn_to_end();
  }
  has_estimated_ = notes.sampling.is_estimate = true;
  notes.sampling.error = cost->error;
  notes.sampling.operations = shape.work.operations;
  count(kernel, notes.sampling);
  return cost;
}

void Sampler::learn(const Grid& grid, const Statistics& statistics, Case& notes) {
  const uint64_t operations = grid.profile.executions();
  notes.sampling = {false, 0, operations, notes.sampling.timed_operations + operations};
  if (!notes.shape) return;
  Kernel& kernel = kernels_[grid.launch.program];
  count(kernel, notes.sampling);
  const Estimate measured = Estimate::of(statistics, grid.profile);
  kernel.depends_on_timing =
      std::fabs(ratio(operations, notes.shape->work.operations) - 1) > kSameWork;
  const double cold = notes.is_cold ? measured.share_of(Stall::instruction_fetch) : 0;
  if (cold <= kMostColdFetching) {
    Estimate warm = measured.scaled(1, 1 - cold);
    warm.error = cold * warm.cycles;
    remember(kernel, *notes.shape, warm, notes.is_cold);
  }
  // After untimed launches it finds the GPU a little different, as a like launch would.
  if (has_estimated_) notes.sampling.error = kernel.kinds.usual_miss() * measured.cycles;
}

}  // namespace heddle
