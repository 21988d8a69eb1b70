// A SystemC process that advances some partitions, a window at a time, and sleeps while they do.
#pragma once

#include <sysc/kernel/sc_event.h>
#include <sysc/kernel/sc_module.h>

#include <memory>
#include <vector>

#include "modules/base/clock_domain.hpp"
#include "modules/base/itinerary.hpp"

namespace heddle {

class ClockDomain::Driver : public sc_core::sc_module {
 public:
  using SC_CURRENT_USER_MODULE = Driver;  // For SystemC 2.3.

  Driver(const sc_core::sc_module_name& module_name, ClockDomain& domain, Turn turn, bool sleep);

  /// The units are all of one site.
  Partition& add_partition(unsigned site, const std::vector<Unit*>& units);
  Itinerary& itinerary() { return itinerary_; }

  /// The first cycle in which a unit wants a tick, or kNever.
  Cycle next() const;
  void resume();
  void halt(unsigned site);

 private:
  struct Member {
    unsigned site;
    std::unique_ptr<Partition> partition;
  };

  void schedule(Cycle cycle);
  void run_window();

  ClockDomain& domain_;
  const Turn turn_;
  const bool sleep_;
  bool running_ = false;
  unsigned deltas_waited_ = 0;
  Cycle done_ = 0;  ///< The end of the last window.
  sc_core::sc_event due_;
  std::vector<Member> members_;
  Itinerary itinerary_;
};

}  // namespace heddle
