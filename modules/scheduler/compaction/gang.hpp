// The warps of one scheduler that share a stack, and how their lanes are packed.
//
// They advance in legs. A leg starts with the members that stand at one place, and ends when each
// has issued an operation that could part them, has reached the join, or waits or has exited.
//
// A lane cannot leave its column, as its registers lie there. So a leg needs as many slots for each
// operation as its fullest column has lanes. It forms so many teams, and a team issues in one slot
// once all its warps are ready. The lanes of a warp all count as being in one team.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "arch/program/operation.hpp"
#include "modules/scheduler/compaction/shared_stack.hpp"

namespace heddle {

class Gang {
 public:
  struct Rules {
    /// No member issues an operation before all have issued the one before.
    bool is_lockstep = false;
    /// How long it waits for a member that is at a collective.
    Cycle patience = 0;
    /// A member that has been passed over for so many loop trips gets a turn. A trip that polls
    /// counts as `poll_weight`.
    uint64_t trip_limit = 0;
    uint64_t poll_weight = 0;
  };

  /// What came of trying to start a leg.
  struct Start {
    Cycle retry_at = kNever;  ///< If it is still patient.
    uint64_t waited = 0;  ///< Cycles since the members of the new leg were last at work, summed.
  };

  explicit Gang(const Rules& rules) : rules_(&rules) {}

  void add(const Warp& warp, Cycle now);
  unsigned size() const { return members_.size(); }
  bool is_between_legs() const { return running_ == 0; }
  Start start_leg(Cycle now);

  /// It is in the leg, and no further ahead than it may be.
  bool may_issue(unsigned member) const;
  /// The members of its team that are in the leg. The first fetches and issues for all.
  std::span<const unsigned> team_of(unsigned member) const { return teams_[members_[member].team]; }
  bool is_running(unsigned member) const { return members_[member].is_running; }
  bool are_abreast(unsigned a, unsigned b) const { return members_[a].steps == members_[b].steps; }

  /// Around each operation of a member.
  void before_issue(unsigned member, const Operation& operation, bool is_poll);
  void after_issue(unsigned member, const Operation& operation, Cycle now);
  /// Some of its lanes have been let go by a barrier or a collective.
  void release(unsigned member, Cycle now);

 private:
  struct Member {
    const Warp* warp = nullptr;
    Position last{};  ///< Where it last issued.
    Cycle idle_since = 0;
    uint64_t passed_over = 0;
    unsigned steps = 0;  ///< Operations in this leg.
    unsigned team = 0;
    bool is_running = false;
    bool is_at_collective = false;
  };

  Cycle patient_until(const SharedStack::Entry& entry) const;
  std::optional<Position> choose_place(const SharedStack::Entry& entry) const;
  uint64_t enter(const SharedStack::Entry& entry, Position place, Cycle now);
  void form_teams();
  void find_slowest();
  void stop(unsigned member, Cycle from);
  void end_leg();
  void count_trip();

  const Rules* rules_;
  std::vector<Member> members_;
  SharedStack stack_;
  std::optional<unsigned> favourite_;  ///< Has been passed over for too long, and now leads.

  // Of the leg.
  unsigned running_ = 0;
  unsigned fewest_steps_ = 0;
  size_t level_ = 0;
  std::vector<LaneMask> lanes_;  ///< By member.
  std::vector<Position> ends_;   ///< The join, and where other members of its entry stand.
  std::vector<std::vector<unsigned>> teams_;
  std::optional<Position> branch_join_;
  bool has_looped_ = false;
  bool has_polled_ = false;  ///< Since the last trip.
};

}  // namespace heddle
