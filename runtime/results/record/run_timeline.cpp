#include "runtime/results/record/run_timeline.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/results/record/sampled.hpp"

namespace heddle {
namespace {

constexpr size_t kMostIntervals = 200;

using Activity = std::array<double, kEnergyKinds.size()>;

/// As EnergyKind.
Activity activity_of(const Timeline::Sample& sample, Cycle start) {
  const auto real = [](uint64_t count) { return static_cast<double>(count); };
  const double cycles = real(sample.end - start);
  return {cycles,
          cycles,
          real(sample.slot_cycles),
          real(sample.issued),
          real(sample.l2_sectors),
          real(sample.dram_sectors)};
}

std::vector<RunTimeline::Interval> spread(const JoulesByKind& joules, const Timeline& timeline) {
  Timeline::Sample whole{.end = timeline.samples.back().end};
  for (const Timeline::Sample& sample : timeline.samples) whole += sample;
  const Activity all = activity_of(whole, 0);
  std::vector<RunTimeline::Interval> intervals;
  for (const Timeline::Sample& sample : timeline.samples) {
    const Activity part = activity_of(sample, intervals.empty() ? 0 : intervals.back().end);
    RunTimeline::Interval& interval = intervals.emplace_back(RunTimeline::Interval{sample});
    for (size_t kind = 0; kind < joules.size(); ++kind) {
      // Flat memory has no L2 to watch, so its energy goes with time.
      const size_t by = all[kind] == 0 ? static_cast<size_t>(EnergyKind::constant) : kind;
      interval.joules[kind] = joules[kind] * part[by] / all[by];
    }
  }
  return intervals;
}

/// An estimate is one interval, which has all of the launch's counts.
void complete_estimate(RunTimeline::Interval& interval, const Statistics& counts) {
  interval.estimated_cycles = interval.end;
  interval.dram_written_sectors = counts["l2.written_back_sectors"];
  interval.l1_lookups = counts["l1.load_sectors"];
  interval.l2_lookups = counts["l2.read_sectors"];
  // Each count was rounded by itself.
  interval.l1_hits =
      std::min(interval.l1_lookups, counts["l1.hit_sectors"] + counts["l1.merged_sectors"]);
  interval.l2_hits =
      std::min(interval.l2_lookups, counts["l2.hit_sectors"] + counts["l2.merged_sectors"]);
}

}  // namespace

void RunTimeline::add(const LaunchResult& launch, const JoulesByKind& joules) {
  Cycle start = intervals_.empty() ? 0 : intervals_.back().end;
  std::ranges::transform(unspread_, joules, unspread_.begin(), std::plus());
  if (const Cycle overhead = launch.unshared("launch_cycles"); overhead != 0) {
    start += overhead;
    Interval idle{{.end = start}, launch.unshared("issue_slots.stalls.launch")};
    const double share =
        static_cast<double>(overhead) / static_cast<double>(launch.unshared("cycles"));
    for (const EnergyKind timed : {EnergyKind::constant, EnergyKind::leakage}) {
      const auto kind = static_cast<size_t>(timed);
      unspread_[kind] -= idle.joules[kind] = share * joules[kind];
    }
    append(idle);
  }
  if (launch.timeline.samples.empty()) return;
  for (Interval& interval : spread(std::exchange(unspread_, {}), launch.timeline)) {
    if (has_estimate(launch.statistics)) complete_estimate(interval, launch.statistics);
    interval.end += start;
    append(interval);
  }
}

void RunTimeline::append(const Interval& interval) {
  merge_or_add(interval);
  while (intervals_.size() > kMostIntervals) {
    shortest_ *= 2;
    for (const Interval& part : std::exchange(intervals_, {})) merge_or_add(part);
  }
}

void RunTimeline::merge_or_add(const Interval& interval) {
  const size_t count = intervals_.size();
  const Cycle last_start = count > 1 ? intervals_[count - 2].end : 0;
  if (count == 0 || intervals_.back().end - last_start >= shortest_) {
    intervals_.push_back(interval);
    return;
  }
  Interval& last = intervals_.back();
  last.end = interval.end;
  last += interval;
  last.launch_slots += interval.launch_slots;
  last.estimated_cycles += interval.estimated_cycles;
  std::ranges::transform(last.joules, interval.joules, last.joules.begin(), std::plus());
}

}  // namespace heddle
