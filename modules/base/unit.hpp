// A piece of timed hardware: a SystemC module that ticks, and sleeps until it next matters.
//
// A unit is woken when a message arrives for it, when a link that it found full has room again,
// and when it has asked with wake_at(). It may also be ticked at any other time, and such a tick
// must change nothing: that is why every way of running the machine gives the same counters. So
// count waits as intervals, or stay awake through them.
#pragma once

#include <sysc/kernel/sc_module.h>

#include <heddle/arena.hpp>
#include <memory>

#include "modules/base/clocked.hpp"
#include "support/config.hpp"
#include "support/counter.hpp"

namespace heddle {

class ClockDomain;
class PolicyHost;
class WarpDirectory;
struct Wiring;

/// The order of ticks within a cycle. Only a link to a later stage may have no latency.
enum class Stage : uint8_t { front, issue, operands, execute, cache, result, write_back };

/// Where a unit is built.
struct Site {
  ClockDomain& domain;
  const Config& config;
  CounterSet& counters;
  unsigned partition;  ///< From ClockDomain::new_site().
  Arena& arena;        ///< The partition's. Make it current while building there.
  PolicyHost& policies;
  WarpDirectory& warps;
  unsigned index = 0;  ///< Which sub-core or shuffle unit of its SM, or which DRAM channel.

  Site numbered(unsigned number) const {
    Site site = *this;
    site.index = number;
    return site;
  }
};

class Unit : public sc_core::sc_module, public Clocked, public InArena {
 public:
  ~Unit() override;

  /// Called between ticks, so that intervals can be counted from `now`. What runs is no business of
  /// a unit's until a block brings it.
  virtual void begin_launch(Cycle /*now*/) {}
  /// Called before the counters are read, so that open intervals can be counted up to `now`.
  virtual void end_launch(Cycle /*now*/) {}

  /// Throws if a port lacks the link that it needs.
  void check_ports() const;

  Stage stage() const;
  unsigned partition() const { return site().partition; }

 protected:
  Unit(const sc_core::sc_module_name& module_name, const Site& site, Stage stage);

  const Config& config() const { return site().config; }
  CounterSet& counters() const { return site().counters; }
  ClockDomain& domain() const { return site().domain; }

 private:
  friend class Connection;
  friend class Port;

  const Site& site() const;

  std::unique_ptr<Wiring> wiring_;
};

/// A unit that works only when another calls it: see call.hpp.
class CalledUnit : public Unit {
 public:
  void tick(Cycle now) final;

 protected:
  using Unit::Unit;
};

}  // namespace heddle
