#include "modules/scheduler/compaction/gang.hpp"

#include <algorithm>
#include <array>

#include "arch/execution/executor.hpp"

namespace heddle {
namespace {

bool is_jump(const Operation& operation) {
  return operation.control == Control::jump || operation.control == Control::call ||
         operation.control == Control::ret ||
         (operation.control == Control::branch && operation.guarded);
}

}  // namespace

void Gang::add(const Warp& warp, Cycle now) {
  members_.push_back({.warp = &warp, .idle_since = now});
  stack_.add(warp);
}

Gang::Start Gang::start_leg(Cycle now) {
  const std::span<const SharedStack::Entry> entries = stack_.settle();
  // Where an entry's members are all blocked, those below may be the ones that they wait for.
  for (level_ = entries.size(); level_-- > 0;) {
    const SharedStack::Entry& entry = entries[level_];
    if (const Cycle until = patient_until(entry); until > now) return {.retry_at = until};
    if (const auto place = choose_place(entry)) return {.waited = enter(entry, *place, now)};
  }
  return {};
}

Cycle Gang::patient_until(const SharedStack::Entry& entry) const {
  Cycle until = 0;
  for (unsigned i = 0; i < size(); ++i) {
    if (members_[i].is_at_collective && stack_.is_blocked(entry, i))
      until = std::max(until, members_[i].idle_since + rules_->patience);
  }
  return until;
}

std::optional<Position> Gang::choose_place(const SharedStack::Entry& entry) const {
  if (favourite_ && stack_.can_run(entry, *favourite_)) return members_[*favourite_].warp->path.at;
  std::optional<Position> place;
  for (unsigned i = 0; i < size(); ++i) {
    const Position at = members_[i].warp->path.at;
    if (stack_.can_run(entry, i) && (!place || at.is_behind(*place))) place = at;
  }
  return place;
}

uint64_t Gang::enter(const SharedStack::Entry& entry, Position place, Cycle now) {
  lanes_.assign(size(), {});
  ends_.assign(1, entry.join);
  fewest_steps_ = 0;
  uint64_t waited = 0;
  bool leaves_any = false;
  for (unsigned i = 0; i < size(); ++i) {
    Member& member = members_[i];
    const Path& path = member.warp->path;
    member.is_running = stack_.can_run(entry, i) && path.at == place;
    if (member.is_running) {
      ++running_;
      lanes_[i] = path.lanes;
      member.steps = member.passed_over = 0;
      waited += now - member.idle_since;
      continue;
    }
    leaves_any |= path.lanes.any();
    if (stack_.can_run(entry, i) && std::ranges::count(ends_, path.at) == 0)
      ends_.push_back(path.at);
  }
  if (!leaves_any) favourite_.reset();
  form_teams();
  return waited;
}

void Gang::form_teams() {
  std::array<unsigned, kMaxLanes> columns{};
  for (const LaneMask lanes : lanes_) {
    for (const unsigned lane : lanes) ++columns[lane];
  }
  teams_.resize(std::ranges::max(columns));
  unsigned placed = 0;
  for (unsigned i = 0; i < size(); ++i) {
    if (!members_[i].is_running) continue;
    members_[i].team = placed++ % teams_.size();
    teams_[members_[i].team].push_back(i);
  }
}

bool Gang::may_issue(unsigned member) const {
  return members_[member].is_running &&
         (!rules_->is_lockstep || members_[member].steps == fewest_steps_);
}

void Gang::before_issue(unsigned member, const Operation& operation, bool is_poll) {
  const Warp& warp = *members_[member].warp;
  members_[member].last = warp.path.at;
  has_polled_ |= is_poll || operation.reads_clock || operation.control == Control::sleep;
  if (is_jump(operation)) branch_join_ = join_of(warp, operation);
}

void Gang::after_issue(unsigned member, const Operation& operation, Cycle now) {
  Member& issuer = members_[member];
  const Path& path = issuer.warp->path;
  ++issuer.steps;
  issuer.is_at_collective = operation.control == Control::collective;
  const bool loops =
      path.lanes.any() && path.at.depth == issuer.last.depth && path.at.pc <= issuer.last.pc;
  has_looped_ |= loops;
  // A loop with no way out but an exit must end its legs too, or others would get no turn.
  if (is_jump(operation) || loops || path.lanes != lanes_[member] ||
      std::ranges::count(ends_, path.at) != 0) {
    stop(member, now + 1);
  }
  find_slowest();
}

void Gang::find_slowest() {
  if (!rules_->is_lockstep) return;
  fewest_steps_ = UINT32_MAX;
  for (const Member& each : members_) {
    if (each.is_running) fewest_steps_ = std::min(fewest_steps_, each.steps);
  }
}

void Gang::release(unsigned member, Cycle now) {
  Member& released = members_[member];
  if (!released.is_running) {
    released.idle_since = now;
  } else if (released.warp->path.lanes != lanes_[member]) {
    stop(member, now);
    find_slowest();
  }
}

void Gang::stop(unsigned member, Cycle from) {
  members_[member].is_running = false;
  members_[member].idle_since = from;
  std::erase(teams_[members_[member].team], member);
  if (--running_ == 0) end_leg();
}

void Gang::end_leg() {
  if (const auto join = std::exchange(branch_join_, std::nullopt))
    stack_.branch(level_, lanes_, *join);
  if (std::exchange(has_looped_, false)) count_trip();
}

/// The members that loop may be spinning until one of the others has run.
void Gang::count_trip() {
  const uint64_t weight = std::exchange(has_polled_, false) ? rules_->poll_weight : 1;
  for (unsigned i = 0; i < size(); ++i) {
    if (lanes_[i].none() && members_[i].warp->path.lanes.any()) members_[i].passed_over += weight;
  }
  const auto longest = std::ranges::max_element(members_, {}, &Member::passed_over);
  if (longest->passed_over < rules_->trip_limit) return;
  favourite_ = longest - members_.begin();
  stack_.unwind();
}

}  // namespace heddle
