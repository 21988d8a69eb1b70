// The writing side of one scheduler's register file.
//
// Results compete for the banks' write ports, and the one that has waited longest goes first. A
// loser stays in its unit, which fills up behind it. A result that needs more ports than a bank has
// keeps the bank for the cycles that follow. The scheduler hears of a write in the next cycle.
#pragma once

#include <vector>

#include "modules/base/port.hpp"
#include "modules/messages/in_flight.hpp"
#include "modules/register_file/banks.hpp"

namespace heddle {

class WriteBack final : public Unit {
 public:
  WriteBack(const sc_core::sc_module_name& module_name, const Site& site);

  LinkTiming guard_timing() const;

  void tick(Cycle now) override;
  void list_state(WorkingSet& set) const override;

  Inputs<InFlight> results{"results"};
  Output<InFlight> completed{"completed"};
  Output<InFlight> guards{"guards"};  ///< In place of `completed`, for Operation::sets_guard.

 private:
  /// Returns false if a result is left waiting.
  bool drain(Link<InFlight>& link, Cycle now);
  bool try_write(const Operation& operation, Cycle now);
  bool contend(const Operation& operation, Cycle now);
  void book(const Operation& operation, Cycle now);
  void retry_losers(Cycle now);
  void note_loser(Link<InFlight>& link);

  BankPorts banks_;
  Cycle idle_from_ = 0;  ///< No port is taken in this cycle or later.
  /// Most cycles have one small result. It is booked at the banks only if a second one comes.
  const Operation* unbooked_ = nullptr;
  std::vector<Link<InFlight>*> losers_;  ///< Links whose result has waited, the longest first.

  Counter writes_{counters(), "register_file.writes", "registers",
                  "32-bit registers written, each for a whole warp"};
  Counter conflicts_{counters(), "register_file.write_conflicts", "cycles",
                     "Cycles that results waited for a write port"};
};

}  // namespace heddle
