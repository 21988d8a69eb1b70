// Forward progress. Neither the cap on active warps nor a policy that prefers old warps may let a
// spinning warp starve the one that it waits for. While nobody starves, the policy alone decides.
#include <algorithm>

#include "modules/scheduler/scheduler.hpp"

namespace heddle {
namespace {

const IntegerParameter kYieldAfterPolls{
    "scheduler.yield_after_polls",
    32,
    {1, 1 << 24},
    "polls",
    "Polls of one address after which a warp gives up its place under max_active_warps, and gives "
    "way to any ready warp that got no turn meanwhile"};

}  // namespace

void Scheduler::note_poll(unsigned warp, const Operation& operation, unsigned lane, Address address,
                          Cycle now) {
  const Warp& state = *warps_[warp].state;
  const Word value =
      state.registers[operation.destinations()[0].index() * state.grid->stride + lane];
  const auto pc = static_cast<Pc>(&operation - operations_);
  Progress& progress = progress_[warp];
  const uint64_t repeats = progress.spin.note({pc, address, value, state.operations});
  if (repeats == 1) progress.polling_since = now;
  if (repeats == 0 || repeats % config()[kYieldAfterPolls] != 0) return;

  if (active_.is_capped()) {
    active_.remove(warp);
    active_.add(warp);
  }
  if (finds_starved_warp(warp, now)) {
    std::erase(giving_way_, warp);
    giving_way_.push_back(warp);
    is_restricted_ = true;
  }
  progress.polling_since = now;
}

bool Scheduler::finds_starved_warp(unsigned spinner, Cycle now) {
  bool is_found = false;
  for (unsigned stream = 0; stream < streams_.size(); ++stream) {
    if (warp_of(stream) == spinner || streams_[stream].cause != kScheduled) continue;
    Progress& other = progress_[warp_of(stream)];
    const uint64_t operations = streams_[stream].warp->operations;
    if (other.seen_ready_at == kNever || other.operations != operations) {
      other.seen_ready_at = now;
      other.operations = operations;
    }
    is_found |= other.seen_ready_at <= progress_[spinner].polling_since;
  }
  return is_found;
}

const SlotSet& Scheduler::without_spinners(const SlotSet& candidates) {
  std::erase_if(giving_way_, [&](unsigned warp) {
    const Warp* state = warps_[warp].state;
    return state == nullptr || !progress_[warp].spin.is_spinning(state->operations);
  });
  is_restricted_ = active_.is_capped() || !giving_way_.empty();

  preferred_ = candidates;
  for (const unsigned warp : giving_way_) {
    for (unsigned path = 0; path <= path_bits_; ++path) preferred_.erase(stream_of(warp, path));
  }
  for (auto warp = giving_way_.begin(); warp != giving_way_.end() && preferred_.empty(); ++warp) {
    for (unsigned path = 0; path <= path_bits_; ++path) {
      if (candidates.has(stream_of(*warp, path))) preferred_.insert(stream_of(*warp, path));
    }
  }
  return preferred_;
}

}  // namespace heddle
