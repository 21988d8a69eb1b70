#include "modules/shuffle/shuffle_unit.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>
#include <utility>

#include "modules/base/warp_directory.hpp"
#include "support/policy_host.hpp"

namespace heddle {
namespace {

const IntegerParameter kLatency{"latency.shuffle",
                                22,
                                {1, 1 << 20},
                                "cycles",
                                "A shuffle that takes one pass; each further pass adds a cycle"};
const ChoiceParameter kScope{
    "shuffle.scope",
    "sm",
    {{"sm", "An SM's schedulers share one unit"}, {"scheduler", "Each scheduler has its own"}},
    "Whom a shuffle unit serves"};

const Metric kUtilization{
    "shuffle.utilization", "fraction", "Of the shuffle units' cycles, those in use",
    "shuffle.passes",
    [](const Statistics& s) { return s.ratio("shuffle.passes", "shuffle.unit_cycles"); }};

unsigned passes_of(const ShuffleTopology& topology, const LanePattern& pattern) {
  const unsigned passes = blaming("the shuffle network", [&] { return topology.passes(pattern); });
  if (passes == 0) throw InputError("the shuffle network took 0 passes, and 1 is the least");
  return passes;
}

unsigned identity_passes(const ShuffleTopology& topology, unsigned width) {
  std::array<uint8_t, kMaxLanes> themselves{};
  std::iota(themselves.begin(), themselves.end(), 0);
  return passes_of(topology, {LaneMask::first(width), themselves});
}

}  // namespace

bool shuffles_per_scheduler(const Config& config) { return config[kScope] == "scheduler"; }

ShuffleUnit::ShuffleUnit(const sc_core::sc_module_name& module_name, const Site& site)
    : Unit(module_name, site, Stage::execute),
      warps_(site.warps),
      size_(NetworkSize::of(config())),
      topology_(
          site.policies.build<ShuffleTopology>(config()[kShuffleTopology], {.index = site.index})),
      latency_(config()[kLatency] * topology_->trips()),
      fewest_passes_(identity_passes(*topology_, size_.width)) {}

void ShuffleUnit::count_time(Cycle now) {
  counters().bill_all([&] {
    unit_cycles_ += now - std::exchange(counted_until_, now);
    crosspoints_.raise_to(topology_->crosspoints());
  });
}

void ShuffleUnit::tick(Cycle now) {
  unsigned client = requests.next_ready(now, turn_);
  if (client != requests.count() && now >= free_at_) {
    accept(requests[client].pop(now), client, now);
    turn_ = client + 1;
    client = requests.next_ready(now, turn_);
  }
  if (client != requests.count()) wake_at(free_at_);
}

void ShuffleUnit::accept(const InFlight& message, unsigned client, Cycle now) {
  const LanePattern pattern{message.footprint->shuffled, message.footprint->source_lanes,
                            warps_.find(message.scheduler, message.warp, message.operation), now};
  const unsigned passes = passes_of(*topology_, pattern);
  results[client].push(now, message, result_delay(message, latency_ + passes - 1));
  free_at_ = now + passes;

  bill(message.account);
  ++operations_;
  passes_ += passes;
  conflicts_ += passes - std::min(passes, fewest_passes_);
  count_traffic(pattern);
}

void ShuffleUnit::count_traffic(const LanePattern& pattern) {
  const auto bin_of = [sources = pattern.sources, width = size_t{size_.width}](size_t lane) {
    return sources[lane] * width + lane;
  };
  const size_t first = pattern.readers.lowest() % kMaxLanes;
  const size_t count = pattern.readers.count();
  if (pattern.readers >> first == LaneMask::first(count))
    return traffic_.add_each(std::views::iota(first, first + count), bin_of);
  traffic_.add_each(pattern.readers, bin_of);
}

}  // namespace heddle
