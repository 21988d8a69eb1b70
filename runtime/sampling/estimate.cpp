#include "runtime/sampling/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "modules/gpu/timed_launch.hpp"
#include "modules/messages/machine.hpp"
#include "modules/messages/stall.hpp"
#include "runtime/sampling/likeness.hpp"

namespace heddle {
namespace {

constexpr CounterInfo kEstimated{"sampled.estimated_launches", "launches",
                                 "With --sample: launches that were not timed whole"};
constexpr CounterInfo kError{"sampled.cycles_error", "cycles",
                             "With --sample: half the width of the interval around cycles"};
constexpr CounterInfo kOperations{"sampled.operations", "operations",
                                  "With --sample: those of the launches that have cycles"};
constexpr CounterInfo kTimed{"sampled.timed_operations", "operations",
                             "With --sample: those that were timed, warming up included"};

const Metric kLow{"sampled.cycles_low", "cycles", "The interval's lower end", kError.name,
                  [](const Statistics& s) {
                    return static_cast<double>(s["cycles"] - std::min(s["cycles"], s[kError.name]));
                  }};
const Metric kHigh{
    "sampled.cycles_high", "cycles", "The interval's upper end", kError.name,
    [](const Statistics& s) { return static_cast<double>(s["cycles"] + s[kError.name]); }};
const Metric kTimedFraction{
    "sampled.timed_fraction", "fraction", "Timed operations over all", kError.name,
    [](const Statistics& s) { return std::min(1.0, s.ratio(kTimed.name, kOperations.name)); }};

constexpr std::string_view kIssued = "issue_slots.issued";
constexpr std::string_view kWarpCycles = "sm.warp_cycles";

uint64_t times(uint64_t count, double factor) {
  return std::llround(static_cast<double>(count) * factor);
}

bool grows_with_time(const CounterInfo& counter) {
  return counter.name != kIssued && (counter.unit == "slots" || counter.unit.ends_with("cycles"));
}

bool is_stall(std::string_view counter) { return counter.starts_with(kStallPrefix); }

uint64_t stalled_slots(const Statistics& counts) {
  uint64_t stalled = 0;
  for (const auto& [name, entry] : counts.entries()) stalled += is_stall(name) ? counts[name] : 0;
  return stalled;
}

/// Stretches the stalls so that they and the issued slots fill `slots` exactly.
Statistics fitted_to(uint64_t slots, const Statistics& counts) {
  uint64_t stalled = stalled_slots(counts);
  uint64_t left = slots - counts[kIssued];
  Statistics fitted;
  for (const auto& [name, entry] : counts.entries()) {
    if (!is_stall(name)) {
      fitted.add(entry.info, entry.values);
      continue;
    }
    const uint64_t own = counts[name];
    const uint64_t part =
        own == 0 ? 0 : times(left, static_cast<double>(own) / static_cast<double>(stalled));
    fitted.add(entry.info, part);
    left -= part;
    stalled -= own;
  }
  fitted.add(counter_of(Stall::no_warp), left);
  return fitted;
}

Timeline::Sample as_sample(Cycle cycles, const Statistics& s) {
  Timeline::Sample sample{
      .end = cycles,
      .issued = s[kIssued],
      .warp_cycles = s[kWarpCycles],
      .slot_cycles = s["sm.warp_slot_cycles"],
      .l2_sectors = s["l2.read_sectors"] + s["l2.written_sectors"] + s["l2.atomic_sectors"],
      .dram_sectors = s["l2.fetched_sectors"] + s["l2.written_back_sectors"]};
  for (unsigned cause = 0; cause < kStallCount; ++cause)
    sample.stalls[cause] = s[counter_of(static_cast<Stall>(cause)).name];
  return sample;
}

}  // namespace

Estimate Estimate::scaled(double work, double time) const {
  Estimate result{cycles * time, error * time, {}, stalls};
  for (const auto& [name, entry] : counts.entries()) {
    std::vector<uint64_t> values(entry.values.begin(), entry.values.end());
    const double factor = grows_with_time(entry.info) ? time : work;
    if (entry.info.merge == Merge::sum) {
      for (uint64_t& value : values) value = times(value, factor);
    }
    result.counts.add(entry.info, values);
  }
  for (auto& charges : result.stalls) {
    for (StallCharge& charge : charges) charge.slots = times(charge.slots, time);
  }
  return result;
}

void Estimate::scale_warp_cycles(double fullness) {
  Statistics scaled;
  for (const auto& [name, entry] : counts.entries()) {
    if (name == kWarpCycles) {
      scaled.add(entry.info, times(counts[name], fullness));
    } else {
      scaled.add(entry.info, entry.values);
    }
  }
  counts = std::move(scaled);
}

void Estimate::operator+=(const Estimate& other) {
  cycles += other.cycles;
  error += other.error;
  counts += other.counts;
  Profile sum;
  Profile added;
  sum.stalls = std::move(stalls);
  added.stalls = other.stalls;
  sum += added;
  stalls = std::move(sum.stalls);
}

double Estimate::share_of(Stall cause) const {
  return ratio(counts[counter_of(cause).name],
               counts[kIssued] + stalled_slots(counts) - counts[counter_of(Stall::no_warp).name]);
}

Estimate Estimate::of(const Statistics& statistics, const Profile& profile) {
  Estimate measured{static_cast<double>(statistics["cycles"] - statistics["launch_cycles"]),
                    0,
                    {},
                    profile.stalls};
  for (const auto& [name, entry] : statistics.entries()) {
    if (!is_added_with_time(name)) measured.counts.add(entry.info, entry.values);
  }
  return measured;
}

Gpu::Counts Estimate::as_launch(const Config& config) const {
  const uint64_t slots = issue_slots_per_cycle(config);
  const Cycle running = std::max<Cycle>(std::llround(cycles), ceil_div(counts[kIssued], slots));
  Gpu::Counts launch{fitted_to(running * slots, counts), {}, {}};
  launch.timeline.samples = {as_sample(running, launch.statistics)};
  add_time(launch.statistics, config, config[kLaunchOverhead], running);
  return launch;
}

void Sampling::add_to(Statistics& statistics) const {
  statistics.add(kEstimated, is_estimate ? 1 : 0);
  statistics.add(kError, std::llround(error));
  statistics.add(kOperations, operations);
  statistics.add(kTimed, timed_operations);
}

}  // namespace heddle
