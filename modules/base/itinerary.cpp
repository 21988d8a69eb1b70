#include "modules/base/itinerary.hpp"

#include <algorithm>
#include <heddle/bits.hpp>
#include <utility>

#include "modules/base/link.hpp"

namespace heddle {
namespace {

/// A window with less work takes no longer than threads need to meet. Ticks are known only for the
/// last window, so the spokes that are due in this one count too.
constexpr uint64_t kFewestSharedTicks = 500;
constexpr size_t kManySpokes = 16;
/// Prefetching does not pay for a shorter visit.
constexpr Cycle kShortestPrefetch = 8;

}  // namespace

void Itinerary::add_hub(Partition& hub, std::span<LinkBase* const> links) {
  const bool can_overlap = !links.empty() && std::ranges::all_of(links, &LinkBase::can_reserve);
  (can_overlap ? hubs_ : lone_hubs_).push_back(&hub);
  if (can_overlap) unreserved_.insert(unreserved_.end(), links.begin(), links.end());
}

void Itinerary::run(Cycle start, Cycle length, Team* team) {
  const Cycle middle = start + ceil_div(length, 2);
  if (length == 1 && is_reversed_) reverse_spokes();
  settle(start, middle);
  plan(lone_hubs_, start, middle);
  make_planned_visits();
  if (team != nullptr && team->should_share(is_large(start + length))) {
    run_shared(start, middle, start + length, *team);
  } else {
    run_alone(start, middle, start + length);
  }
  plan(lone_hubs_, middle, start + length);
  make_planned_visits();

  // The spokes that ran last are the likeliest to be in the host's cache still.
  if (length > 1) reverse_spokes();
}

bool Itinerary::is_large(Cycle end) {
  uint64_t ticks = 0;
  size_t due = 0;
  for (Partition* spoke : spokes_) {
    ticks += spoke->take_ticks();
    due += spoke->next() < end;
  }
  return due >= kManySpokes || (due > 1 && ticks >= kFewestSharedTicks);
}

void Itinerary::reverse_spokes() {
  std::ranges::reverse(spokes_);
  is_reversed_ = !is_reversed_;
}

void Itinerary::settle(Cycle from, Cycle end) const {
  if (shared_.settle) shared_.settle(from, std::min(end, horizon_));
}

void Itinerary::plan(std::span<Partition* const> partitions, Cycle from, Cycle to) {
  to = std::min(to, horizon_);
  if (from >= to) return;
  for (Partition* partition : partitions) {
    if (!sleep_ || partition->next() < to)
      planned_.push_back({partition, from, to, to == horizon_, partition->home()});
  }
}

void Itinerary::make(const Visit& visit, Partition* successor, unsigned thread) {
  Partition& partition = *visit.partition;
  for (Cycle cycle = visit.from; !sleep_ && cycle < visit.to; ++cycle) partition.wake_all(cycle);
  if (partition.next() >= visit.to) return;
  PrefetchTrial& trial = trials_[thread];
  if (successor == nullptr || visit.to - visit.from < kShortestPrefetch) {
    partition.run_until(visit.to, nullptr, trial.prefetches());
  } else {
    trial.time([&] { return partition.run_until(visit.to, successor, trial.prefetches()); });
  }
  if (visit.is_last) partition.pause(visit.to);
}

void Itinerary::run_alone(Cycle start, Cycle middle, Cycle end) {
  plan(hubs_, start, middle);
  make_planned_visits();
  settle(start, end);
  plan(spokes_, start, end);
  // Whether the hubs have work in the second half is not yet known.
  for (Partition* hub : hubs_) planned_.push_back({hub, middle, std::min(end, horizon_)});
  make_planned_visits();
}

void Itinerary::make_planned_visits() {
  for (size_t i = 0; i < planned_.size(); ++i) {
    make(planned_[i], i + 1 < planned_.size() ? planned_[i + 1].partition : nullptr, 0);
  }
  planned_.clear();
}

void Itinerary::run_shared(Cycle start, Cycle middle, Cycle end, Team& team) {
  for (LinkBase* link : std::exchange(unreserved_, {})) link->reserve();
  trials_.resize(team.size());
  plan(hubs_, start, middle);
  const size_t hubs = planned_.size();
  plan(spokes_, start, middle);
  std::vector<Partition*> halved = share_planned_visits(hubs, team);

  settle(start, end);
  size_t next = 0;  // Both lists are in the order of spokes_.
  std::vector<Partition*> whole;
  for (Partition* spoke : spokes_) {
    const bool is_halved = next < halved.size() && halved[next] == spoke;
    if (!is_halved) whole.push_back(spoke);
    next += is_halved;
  }
  plan(whole, start, end);
  share_planned_visits(planned_.size(), team);

  plan(hubs_, middle, end);
  std::ranges::reverse(halved);
  plan(halved, middle, end);
  share_planned_visits(planned_.size(), team);
}

std::vector<Partition*> Itinerary::share_planned_visits(size_t needed, Team& team) {
  for (const Visit& visit : planned_) visit.partition->hold_notices();
  taken_ = 0;
  needed_left_ = needed;
  if (planned_.size() == 1) {
    take_visits(needed, 0, 1);
  } else if (needed != 0) {
    team.run([&](unsigned thread) { take_visits(needed, thread, team.size()); });
  }
  for (const Visit& visit : planned_) visit.partition->publish();

  std::vector<Partition*> others;
  for (const Visit& visit : std::span(planned_).subspan(needed)) {
    if (visit.is_taken) others.push_back(visit.partition);
  }
  planned_.clear();
  return others;
}

size_t Itinerary::take_visit(unsigned thread, size_t& step) {
  const size_t count = planned_.size();
  for (; step < 2 * count && needed_left_ != 0; ++step) {
    const size_t index = step < count ? step : 2 * count - 1 - step;
    if (step < count && planned_[index].home != thread) continue;
    const std::atomic_ref is_taken(planned_[index].is_taken);
    if (is_taken.load(std::memory_order_relaxed) || is_taken.exchange(true)) continue;
    ++taken_;
    planned_[index].partition->set_home(thread);
    return index;
  }
  return count;
}

void Itinerary::take_visits(size_t needed, unsigned thread, size_t threads) {
  const size_t none = planned_.size();
  size_t step = 0;
  for (size_t index = take_visit(thread, step); index != none;) {
    // A thread can prefetch only a visit that is its own, but must not sit on one while it makes a
    // hub's long one, or while others have none left.
    const bool looks_ahead = index >= hubs_.size() && taken_ + threads < none;
    const size_t next = looks_ahead ? take_visit(thread, step) : none;
    make(planned_[index], next != none ? planned_[next].partition : nullptr, thread);
    if (index < needed) --needed_left_;
    index = next != none ? next : take_visit(thread, step);
  }
}

}  // namespace heddle
