// A piece of timed hardware: a SystemC module that ticks, and sleeps until it next matters.
//
// A unit is woken when a message arrives for it, when a link that it found full has room again,
// and when it has asked with wake_at(). It may also be ticked at any other time, and such a tick
// must change nothing: that is why every way of running the machine gives the same counters. So
// count waits as intervals, or stay awake through them.
#pragma once

#include <sysc/kernel/sc_module.h>

#include <memory>

#include "modules/base/clocked.hpp"
#include "support/config.hpp"
#include "support/counter.hpp"

namespace heddle {

class ClockDomain;
class Executor;
struct Grid;
struct Wiring;

/// The order of ticks within a cycle. Only a link to a later stage may have no latency.
enum class Stage : uint8_t { front, issue, operands, execute, cache, result, write_back };

/// Where a unit is built.
struct Site {
  ClockDomain& domain;
  const Config& config;
  CounterSet& counters;
  unsigned partition;  ///< From ClockDomain::new_site().
};

/// The launch that the machine is about to run.
struct ActiveKernel {
  Grid& grid;
  Address code_base;       ///< Where its instructions lie, apart from all data and other kernels.
  unsigned blocks_per_sm;  ///< The most that are resident at once.
  uint64_t carved_bytes;   ///< What their shared memory takes of the L1's storage.
  unsigned streams_per_scheduler = 0;  ///< The instruction streams that they have.
  Executor* executor = nullptr;        ///< For the units that run operations.
};

class Unit : public sc_core::sc_module, public Clocked {
 public:
  ~Unit() override;

  /// Called between ticks; `now` is the launch's first cycle.
  virtual void begin_launch(const ActiveKernel& /*kernel*/, Cycle /*now*/) {}
  /// Called before the counters are read, so that open intervals can be counted up to `now`.
  virtual void end_launch(Cycle /*now*/) {}

  /// Names the host memory that its ticks use, so that it can be fetched ahead of them. It is a
  /// matter of speed alone.
  virtual void list_state(WorkingSet& /*set*/) const {}
  void list_state_and_links(WorkingSet& set) const;

  /// Throws if a port lacks the link that it needs.
  void check_ports() const;

  Stage stage() const;
  unsigned partition() const { return site().partition; }

 protected:
  Unit(const sc_core::sc_module_name& module_name, const Site& site, Stage stage);

  /// For list_state(): the unit's own object, less SystemC's part.
  template <class Self>
  static void list_members(const Self& self, WorkingSet& set) {
    const auto* first = reinterpret_cast<const char*>(static_cast<const Clocked*>(&self));
    set.add_bytes(first, reinterpret_cast<const char*>(&self + 1) - first);
  }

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
