// The sixteen barriers of one block.
//
// A barrier counts logical warps. One arrives when all its live lanes have, and a partial one
// counts as whole. Under a stack the lanes present stand for their whole hardware warp, since the
// others cannot run until they are released.
#pragma once

#include <heddle/arena.hpp>
#include <string>
#include <vector>

#include "arch/execution/meeting.hpp"
#include "arch/isa/warp/barrier.hpp"

namespace heddle {

class Barriers {
 public:
  explicit Barriers(const Roster& roster) : roster_(roster) {}
  Barriers(const Barriers& other, const Roster& roster)
      : roster_(roster), barriers_(other.barriers_), used_(other.used_) {}

  void reset();
  void arrive(const Waiter& waiter, ReleaseListener& listener);
  /// Lanes of this logical warp have left the roster.
  void note_exit(unsigned logical_warp, ReleaseListener& listener);

  void explain(const Explain& visit) const;

 private:
  struct Barrier {
    ArenaVector<LaneMask> gathered;  ///< By logical warp, while it is not yet whole.
    std::vector<bool> has_arrived;   ///< By logical warp.
    ArenaVector<Waiter> gathering;   ///< Waiting for the rest of their logical warp.
    ArenaVector<Waiter> waiting;     ///< Waiting for other logical warps.
    unsigned needed = 0;
    unsigned arrivals = 0;
    unsigned live_arrivals = 0;  ///< Distinct logical warps that have arrived and not exited.
  };

  Barrier& prepare(unsigned number);
  void admit_if_whole(Barrier& barrier, unsigned logical_warp, ReleaseListener& listener);
  void open_if_full(Barrier& barrier, ReleaseListener& listener) const;

  const Roster& roster_;
  ArenaVector<Barrier> barriers_;  ///< Up to the highest that has been used.
  uint32_t used_ = 0;              ///< A bit for each barrier that this block has touched.
};

}  // namespace heddle
