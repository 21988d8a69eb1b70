#include "modules/scheduler/eligibility.hpp"

namespace heddle {
namespace {

const IntegerParameter kMaxActiveWarps{"scheduler.max_active_warps",
                                       0,
                                       {0, 16384},
                                       "warps",
                                       "Only so many of a scheduler's oldest warps may issue, not "
                                       "counting those at barriers; 0 is no cap"};
const IntegerParameter kYieldAfterPolls{
    "scheduler.yield_after_polls",
    32,
    {1, 1 << 24},
    "polls",
    "Polls of one address after which a warp gives up its place under max_active_warps, and gives "
    "way to any ready warp that got no turn meanwhile"};

void move_to_back(ArenaVector<unsigned>& warps, unsigned warp) {
  std::erase(warps, warp);
  warps.push_back(warp);
}

}  // namespace

Eligibility::Eligibility(const Config& config, const WarpTable& table, const Compactor* compactor)
    : cap_(config[kMaxActiveWarps]),
      is_restricted_(cap_ != 0),
      polls_per_round_(config[kYieldAfterPolls]),
      table_(table),
      compactor_(compactor),
      counted_(table.streams().warps()),
      active_(table.streams().count()) {}

void Eligibility::add(unsigned warp) {
  if (!progress_.empty()) progress_[warp] = {};
  if (cap_ != 0) by_age_.push_back(warp);
}

void Eligibility::note_poll(StreamId id, const Operation& poll, unsigned lane, Address address,
                            Cycle now) {
  const WarpTable::Stream& stream = table_.stream(id);
  const Warp& state = *stream.warp;
  const Word value = state.registers[poll.destinations()[0].index() * state.grid->stride + lane];
  const unsigned warp = stream.owner.warp;
  progress_.resize(table_.streams().warps());
  Progress& progress = progress_[warp];
  const uint64_t repeats =
      progress.spin.note({stream.kernel->code.pc_of(poll), address, value, state.operations});
  if (repeats == 1) progress.polling_since = now;
  if (repeats == 0 || repeats % polls_per_round_ != 0) return;

  if (cap_ != 0) move_to_back(by_age_, warp);
  if (finds_starved_warp(warp, now)) {
    move_to_back(giving_way_, warp);
    is_restricted_ = true;
  }
  progress.polling_since = now;
}

bool Eligibility::finds_starved_warp(unsigned spinner, Cycle now) {
  bool is_found = false;
  for (StreamId id = 0; id < table_.streams().count(); ++id) {
    const WarpTable::Stream& stream = table_.stream(id);
    if (!stream.is_expected || stream.owner.warp == spinner) continue;
    Progress& other = progress_[stream.owner.warp];
    if (other.seen_ready_at == kNever || other.operations != stream.warp->operations) {
      other.seen_ready_at = now;
      other.operations = stream.warp->operations;
    }
    is_found |= other.seen_ready_at <= progress_[spinner].polling_since;
  }
  return is_found;
}

const SlotSet& Eligibility::within_cap(const SlotSet& candidates) {
  active_.clear();
  counted_.clear();
  unsigned count = 0;
  for (auto warp = by_age_.begin(); warp != by_age_.end() && count < cap_; ++warp) {
    if (table_.slot(*warp).warp->path.lanes.none()) continue;
    const auto [first, size] =
        compactor_ != nullptr ? compactor_->gang_of(*warp) : std::pair(*warp, 1U);
    if (counted_.has(first)) continue;
    counted_.insert(first);
    for (unsigned i = 0; i < size; ++i) admit(first + i, candidates, active_);
    count += size;
  }
  is_throttled_ = active_.empty() && !candidates.empty();
  return active_;
}

const SlotSet& Eligibility::without_spinners(const SlotSet& candidates) {
  std::erase_if(giving_way_, [&](unsigned warp) {
    const Warp* state = table_.slot(warp).warp;
    return state == nullptr || !progress_[warp].spin.is_spinning(state->operations);
  });
  is_restricted_ = cap_ != 0 || !giving_way_.empty();

  preferred_ = candidates;
  for (const unsigned warp : giving_way_) {
    preferred_.erase(table_.streams().of(warp));
    preferred_.erase(table_.streams().sibling_of(table_.streams().of(warp)));
  }
  for (auto warp = giving_way_.begin(); warp != giving_way_.end() && preferred_.empty(); ++warp) {
    admit(*warp, candidates, preferred_);
  }
  return preferred_;
}

/// Adds those of the warp's streams that are candidates.
void Eligibility::admit(unsigned warp, const SlotSet& candidates, SlotSet& admitted) const {
  for (unsigned path = 0; path < table_.streams().per_warp(); ++path) {
    const StreamId id = table_.streams().of(warp, path);
    if (candidates.has(id)) admitted.insert(id);
  }
}

}  // namespace heddle
