#include "runtime/results/record/launch_sums.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/results/record/figures.hpp"
#include "runtime/results/record/sampled.hpp"

namespace heddle {
namespace {

/// A program may give every launch another grid.
constexpr size_t kMostShapes = 4096;

}  // namespace

KernelGroup& LaunchSums::group_of(const LaunchResult& launch) {
  const std::string kernel = fmt::format("{} {}", launch.program->signature.name, launch.timed);
  const std::string shape = fmt::format("{} {} {} {}", kernel, to_string(launch.grid),
                                        to_string(launch.block), launch.occupancy.blocks_per_sm);
  const bool has_room = groups_.size() < kMostShapes || groups_.contains(shape);
  const KernelGroup first{launch.program, launch.grid, launch.block, launch.occupancy,
                          launch.timed,   !has_room,   launch.number};
  return groups_.try_emplace(has_room ? shape : kernel, first).first->second;
}

void LaunchSums::add(const LaunchResult& launch, double joules) {
  total_ += launch.statistics;
  total_ -= launch.shared;
  KernelGroup& group = group_of(launch);
  group.first_number = std::min(group.first_number, launch.number);
  ++group.launches;
  group.cycles += launch.statistics["cycles"];
  group.warp_instructions += launch.statistics["warp_instructions"];
  group.joules += joules;
  group.is_estimate |= has_estimate(launch.statistics);
}

Statistics LaunchSums::total() const {
  Statistics total = total_;
  for (const std::string_view counter : kCountersOfEveryRun) total.add({counter, "", ""}, 0);
  return total;
}

std::vector<KernelGroup> LaunchSums::groups() const {
  std::vector<KernelGroup> all;
  all.reserve(groups_.size());
  for (const auto& [key, group] : groups_) all.push_back(group);
  std::ranges::stable_sort(all, {}, &KernelGroup::first_number);
  return all;
}

}  // namespace heddle
