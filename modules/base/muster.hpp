// Tells the units of launches, and spares those that have no part in one.
//
// Sites that are alike, as the SMs are, rest until one of their units ticks. All that rest would
// count the same, so when the counters are read one of them does it for all.
#pragma once

#include <heddle/types.hpp>
#include <vector>

namespace heddle {

class CounterSet;
class Unit;

class Muster {
 public:
  /// Sites are numbered in this order.
  void add_site(CounterSet& counters) { sites_.push_back({&counters}); }
  void add(unsigned site, Unit& unit) { sites_[site].units.push_back(&unit); }
  /// It is built as all others that may rest.
  void let_rest(unsigned site) { sites_[site].may_rest = sites_[site].rests = true; }
  /// Before the site ticks, by the thread that runs it.
  void rouse(unsigned site) {
    if (sites_[site].rests) enlist(sites_[site]);
  }

  // As those of Unit. The counters must be drained after each count_time().
  void begin_launch(Cycle now);
  void count_time(Cycle now);
  void end_launch(Cycle now);

 private:
  struct Crew {
    CounterSet* counters;
    std::vector<Unit*> units{};
    bool may_rest = false;
    bool rests = false;
  };

  void enlist(Crew& crew) const;

  std::vector<Crew> sites_;
  Cycle counted_until_ = 0;
};

}  // namespace heddle
