// The core clock. It owns the SystemC processes that tick the units, and jumps over idle time.
//
// A process for each of thousands of units would cost more than the model does, so by default one
// SC_METHOD ticks them all. The simulator.* parameters choose slower ways that must give the same
// counters, which makes them oracles for the fast one.
#pragma once

#include <sysc/kernel/sc_event.h>
#include <sysc/kernel/sc_module.h>

#include <exception>
#include <memory>
#include <utility>
#include <vector>

#include "modules/base/link.hpp"
#include "modules/base/unit.hpp"

namespace heddle {

extern const RealParameter kCoreClockMhz;

class ClockDomain : public sc_core::sc_module {
 public:
  ClockDomain(const sc_core::sc_module_name& module_name, const Config& config);
  ~ClockDomain() override;

  /// A site in a new partition.
  Site new_site() { return {*this, config_, counters_, partition_count_++}; }

  /// Tells every unit. The first call ends construction: no unit or link may be added after it.
  void begin_launch(const ActiveKernel& kernel);
  /// Tells every unit, and takes the counters.
  Statistics end_launch();

  /// Simulates up to but not including the cycle `end`, or an earlier stop. What a unit throws is
  /// thrown from here, and the machine cannot run again after that.
  /// From an SC_THREAD of a simulation that is already running, it waits instead of starting one.
  void run_until(Cycle end);
  /// Makes SystemC's present time the start of now(), for a clock that stood still meanwhile.
  void restart_clock();

  /// The first cycle not yet simulated. A unit uses the time that tick() gives it instead.
  Cycle now() const { return now_; }
  /// For a unit: ends run_until() at `cycle`, which is at least lookahead() cycles away.
  void stop_at(Cycle cycle);
  /// Whether a stop has been reached in this launch.
  bool stopped() const { return now_ >= stop_; }
  /// Whether no unit will tick again unless a process wakes it.
  bool asleep() const;
  /// Whether nothing will ever happen again.
  bool idle() const;

  /// The latency of the fastest link between two partitions. Time advances twice that at a go.
  Cycle lookahead() const { return lookahead_; }
  sc_core::sc_time time_of(Cycle cycle) const;

  /// Ends construction, if it has not ended.
  void elaborate();

 private:
  friend class Connection;
  friend class Port;
  friend class Unit;
  class Driver;

  bool has_process_per_unit() const { return has_process_per_unit_; }
  void add(Unit& unit) { units_.push_back(&unit); }
  void keep(std::unique_ptr<LinkBase> link) { links_.push_back(std::move(link)); }
  void join_partitions(unsigned from, unsigned to, Cycle latency);

  void shuffle_units();
  void make_drivers();
  std::vector<bool> find_spokes() const;
  void set_horizon(Cycle cycle);
  void pause();

  const Config& config_;
  const bool has_process_per_unit_;
  CounterSet counters_;
  const uint64_t period_;  ///< In SystemC's time resolution.
  uint64_t origin_ = 0;    ///< When cycle 0 began, likewise.
  bool is_guest_ = false;  ///< Someone else started the simulation.
  unsigned partition_count_ = 0;
  /// With no link between partitions there is no limit but how soon a stop is noticed.
  Cycle lookahead_ = 128;
  Cycle now_ = 0;
  Cycle horizon_ = 0;  ///< No unit ticks in this cycle or later.
  Cycle stop_ = kNever;
  std::exception_ptr error_;
  sc_core::sc_event horizon_reached_;
  std::vector<Unit*> units_;
  std::vector<std::pair<unsigned, unsigned>> joined_;  ///< The partitions of each link between two.
  std::vector<std::unique_ptr<LinkBase>> links_;
  std::vector<std::unique_ptr<Driver>> drivers_;
};

}  // namespace heddle
