// The order in which partitions are visited in a window of time, on one host thread or several.
//
// Spokes, such as the SMs, have links only to hubs. Nothing that a spoke sends can bring an answer
// in under two link latencies, so it runs that long in one go: the hubs do the first half of the
// window before it and the second half after it. Each visit to an SM refills the host's caches, so
// halving the visits matters.
//
// With several threads, some spokes take the window in halves too, beside the hubs:
//
//   1. the hubs' first half, and meanwhile the first half of as many spokes as there is time for
//   2. the other spokes' whole window
//   3. the hubs' second half, and that of the spokes of step 1
//
// Which spokes those are is up to the host, and changes nothing that is simulated. A thread first
// visits the partitions that it visited last, and only then takes over others'.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "modules/base/partition.hpp"
#include "modules/base/shared_state.hpp"
#include "support/prefetch_trial.hpp"
#include "support/team.hpp"

namespace heddle {

class Itinerary {
 public:
  /// No unit ticks at or after `horizon`, which a hub may bring nearer. Unless units `sleep`, all
  /// tick in every cycle.
  Itinerary(const SharedState& shared, const Cycle& horizon, bool sleep)
      : shared_(shared), horizon_(horizon), sleep_(sleep) {}

  void add_spoke(Partition& spoke) { spokes_.push_back(&spoke); }
  /// It runs beside spokes only if all its `links` to them can reserve their storage. One that does
  /// not may use SystemC.
  void add_hub(Partition& hub, std::span<LinkBase* const> links);

  /// `team` may be null.
  void run(Cycle start, Cycle length, Team* team);

 private:
  /// Cycles from `from` up to `to`.
  struct Visit {
    Partition* partition;
    Cycle from;
    Cycle to;
    bool is_last = false;   ///< Before the horizon.
    unsigned home = 0;      ///< Its partition's, when it was planned.
    bool is_taken = false;  ///< By a thread of a team.
  };

  void make(const Visit& visit, Partition* successor, unsigned thread);
  /// Adds the visits that have work.
  void plan(std::span<Partition* const> partitions, Cycle from, Cycle to);
  /// Whether a window that lasts until `end` is likely to repay sharing.
  bool is_large(Cycle end);
  void reverse_spokes();
  void settle(Cycle from, Cycle end) const;

  void run_alone(Cycle start, Cycle middle, Cycle end);
  void make_planned_visits();

  void run_shared(Cycle start, Cycle middle, Cycle end, Team& team);
  /// Of the planned visits, the first `needed` are made, and as many others as start meanwhile.
  /// Returns the partitions of those others.
  std::vector<Partition*> share_planned_visits(size_t needed, Team& team);
  void take_visits(size_t needed, unsigned thread, size_t threads);
  /// The thread's own visits from the first on, and then any from the last back. `step` counts
  /// through both. Returns the number of planned visits if none is left.
  size_t take_visit(unsigned thread, size_t& step);

  const SharedState& shared_;
  const Cycle& horizon_;
  const bool sleep_;
  std::vector<Partition*> lone_hubs_;
  std::vector<Partition*> hubs_;
  std::vector<Partition*> spokes_;
  bool is_reversed_ = false;
  std::vector<LinkBase*> unreserved_;
  std::vector<Visit> planned_;
  std::vector<PrefetchTrial> trials_{1};  ///< By thread.

  alignas(64) std::atomic<size_t> taken_{0};
  alignas(64) std::atomic<size_t> needed_left_{0};
};

}  // namespace heddle
