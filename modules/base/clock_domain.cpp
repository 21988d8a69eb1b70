#include "modules/base/clock_domain.hpp"

#include <sysc/kernel/sc_simcontext.h>
#include <sysc/kernel/sc_wait.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "support/bits.hpp"

namespace heddle {

const RealParameter kCoreClockMhz{"clock.core_mhz",
                                  1380,
                                  {1, 10000},
                                  "MHz",
                                  "The clock of the SMs, the interconnect and the caches"};

namespace {

const FlagParameter kSleep{"simulator.sleep", true,
                           "Skip the ticks of idle units. The counters are the same without"};
const FlagParameter kRunAhead{
    "simulator.run_ahead", true,
    "Simulate each SM alone for as long as nothing can reach it. On race-free kernels the counters "
    "are the same without"};
const FlagParameter kProcessPerUnit{
    "simulator.process_per_unit", false,
    "Give each unit its own SC_METHOD. On race-free kernels the counters are the same"};
const IntegerParameter kTickOrderSeed{"simulator.tick_order_seed",
                                      0,
                                      {0, UINT32_MAX},
                                      "",
                                      "If not 0, shuffles the order in which units tick. On "
                                      "race-free kernels the counters are the same"};

}  // namespace

/// A SystemC process that advances some partitions, a window at a time.
///
/// Spokes, such as the SMs, have links only to hubs. Nothing that a spoke sends can bring an answer
/// in under two link latencies, so it runs that long in one go: the hubs do the first half of the
/// window before it and the second half after it. Each visit to an SM refills the host's caches, so
/// halving the visits matters.
class ClockDomain::Driver : public sc_core::sc_module {
 public:
  using SC_CURRENT_USER_MODULE = Driver;  // For SystemC 2.3.

  /// The process runs `phase` time steps into a cycle, which keeps stages in order.
  Driver(const sc_core::sc_module_name& module_name, ClockDomain& domain, unsigned phase,
         Cycle window)
      : sc_module(module_name),
        domain_(domain),
        phase_(sc_core::sc_time::from_value(phase)),
        window_(window),
        sleeps_(domain.config_[kSleep]) {
    SC_METHOD(run_window);
    sensitive << due_;
    dont_initialize();
  }

  void add_partition(const std::vector<Unit*>& units, bool is_spoke = false) {
    partitions_.push_back(std::make_unique<Partition>(units, [this](Cycle cycle) {
      if (!running_) schedule(cycle);
    }));
    Partition* added = partitions_.back().get();
    const Cycle middle = ceil_div(window_, 2);
    if (is_spoke) {
      visits_.insert(visits_.begin() + hubs_ + spokes_++, {added, 0, window_});
      return;
    }
    visits_.insert(visits_.begin() + hubs_++, {added, 0, middle});
    if (middle < window_) visits_.push_back({added, middle, window_});
  }

  Cycle next() const {
    Cycle earliest = kNever;
    for (const auto& partition : partitions_) earliest = std::min(earliest, partition->next());
    return earliest;
  }

  void resume() {
    if (!domain_.error_) schedule(sleeps_ ? next() : done_);
  }

 private:
  /// Its cycles count from the start of a window.
  struct Visit {
    Partition* partition;
    Cycle from;
    Cycle to;
  };

  void schedule(Cycle cycle) {
    if (cycle >= domain_.horizon_) return;
    due_.notify(domain_.time_of(cycle) + phase_ - sc_core::sc_time_stamp());
  }

  void run_window() {
    const Cycle start = (sc_core::sc_time_stamp().value() - domain_.origin_) / domain_.period_;
    if (start >= domain_.horizon_) return;
    done_ = start + window_;
    running_ = true;
    for (size_t i = 0; i < visits_.size(); ++i) {
      if (!sleeps_ || visits_[i].partition->next() < done_) visit(i, start);
    }
    // The spokes that ran last are the likeliest to be in the host's cache still.
    std::reverse(visits_.begin() + hubs_, visits_.begin() + hubs_ + spokes_);
    running_ = false;
    done_ = std::min(done_, domain_.horizon_);
    resume();
  }

  void visit(size_t index, Cycle start) {
    Partition* partition = visits_[index].partition;
    const Cycle from = start + visits_[index].from;
    const Cycle end = std::min(start + visits_[index].to, domain_.horizon_);
    // SystemC cannot go on once an exception has left a process.
    try {
      for (Cycle cycle = from; !sleeps_ && cycle < end; ++cycle) partition->wake_all(cycle);
      if (partition->next() < end) partition->run_until(end, due_after(index, start));
    } catch (...) {
      if (!domain_.error_) domain_.error_ = std::current_exception();
      domain_.set_horizon(end);
    }
  }

  /// The next partition that has work, if windows are long enough to make prefetching it pay. The
  /// hubs' first visit follows their last of the window before, and needs none.
  Partition* due_after(size_t index, Cycle start) const {
    constexpr Cycle kShortestWindow = 16;
    if (window_ < kShortestWindow) return nullptr;
    for (size_t i = std::max<size_t>(index + 1, hubs_); i < visits_.size(); ++i) {
      if (visits_[i].partition->next() < start + window_) return visits_[i].partition;
    }
    return nullptr;
  }

  ClockDomain& domain_;
  const sc_core::sc_time phase_;
  const Cycle window_;
  const bool sleeps_;
  bool running_ = false;
  Cycle done_ = 0;  ///< The end of the last window.
  sc_core::sc_event due_;
  std::vector<std::unique_ptr<Partition>> partitions_;
  std::vector<Visit> visits_;  ///< In order: the hubs, the spokes, and the hubs again.
  unsigned hubs_ = 0;
  unsigned spokes_ = 0;
};

ClockDomain::ClockDomain(const sc_core::sc_module_name& module_name, const Config& config)
    : sc_module(module_name),
      config_(config),
      has_process_per_unit_(config[kProcessPerUnit]),
      period_(sc_core::sc_time(1 / config[kCoreClockMhz], sc_core::SC_US).value()) {
  using SC_CURRENT_USER_MODULE [[maybe_unused]] = ClockDomain;
  SC_METHOD(pause);
  sensitive << horizon_reached_;
  dont_initialize();
}

ClockDomain::~ClockDomain() = default;

sc_core::sc_time ClockDomain::time_of(Cycle cycle) const {
  return sc_core::sc_time::from_value(origin_ + cycle * period_);
}

void ClockDomain::restart_clock() { origin_ = sc_core::sc_time_stamp().value() - now_ * period_; }

void ClockDomain::shuffle_units() {
  if (const uint64_t seed = config_[kTickOrderSeed]; seed != 0) {
    std::shuffle(units_.begin(), units_.end(), std::mt19937_64(seed));
  }
}

void ClockDomain::elaborate() {
  if (!drivers_.empty()) return;
  for (const Unit* unit : units_) unit->check_ports();
  shuffle_units();
  make_drivers();
  for (const auto& link : links_) link->elaborate();
}

void ClockDomain::make_drivers() {
  const auto add_driver = [this](unsigned phase, Cycle window) -> Driver& {
    const std::string driver_name = std::string(basename()) + std::to_string(drivers_.size());
    return *drivers_.emplace_back(
        std::make_unique<Driver>(driver_name.c_str(), *this, phase, window));
  };
  if (has_process_per_unit_) {
    for (Unit* unit : units_) {
      add_driver(1 + static_cast<unsigned>(unit->stage()), 1).add_partition({unit});
    }
    return;
  }
  std::vector<std::vector<Unit*>> members(partition_count_);
  for (Unit* unit : units_) members[unit->partition()].push_back(unit);
  for (std::vector<Unit*>& units : members) std::ranges::stable_sort(units, {}, &Unit::stage);
  std::vector<unsigned> order(partition_count_);
  std::iota(order.begin(), order.end(), 0);
  if (const uint64_t seed = config_[kTickOrderSeed]; seed != 0) {
    std::shuffle(order.begin(), order.end(), std::mt19937_64(seed));
  }
  const std::vector<bool> is_spoke = find_spokes();
  Driver& driver = add_driver(1, config_[kRunAhead] ? 2 * lookahead_ : 1);
  for (const unsigned i : order) driver.add_partition(members[i], is_spoke[i]);
}

void ClockDomain::join_partitions(unsigned from, unsigned to, Cycle latency) {
  lookahead_ = std::min(lookahead_, latency);
  joined_.emplace_back(from, to);
}

/// Of the two ends of a link, the partition that was made first is a hub: the GPU makes what its
/// SMs share before it makes them.
std::vector<bool> ClockDomain::find_spokes() const {
  std::vector<bool> is_spoke(partition_count_, true);
  for (const auto& [from, to] : joined_) is_spoke[std::min(from, to)] = false;
  return is_spoke;
}

void ClockDomain::begin_launch(const ActiveKernel& kernel) {
  elaborate();
  stop_ = kNever;
  for (Unit* unit : units_) unit->begin_launch(kernel, now_);
}

Statistics ClockDomain::end_launch() {
  for (Unit* unit : units_) unit->end_launch(now_);
  return counters_.drain();
}

void ClockDomain::run_until(Cycle end) {
  elaborate();
  if (!error_ && std::min(end, stop_) > now_) {
    set_horizon(std::min(end, stop_));
    for (const auto& driver : drivers_) driver->resume();
    is_guest_ = sc_core::sc_get_status() == sc_core::SC_RUNNING;
    if (is_guest_) {
      sc_core::wait(horizon_reached_);
    } else {
      sc_core::sc_start();
    }
    now_ = horizon_;
  }
  if (error_) std::rethrow_exception(error_);
}

void ClockDomain::stop_at(Cycle cycle) {
  stop_ = cycle;
  if (cycle < horizon_) set_horizon(cycle);
}

bool ClockDomain::asleep() const {
  return std::all_of(drivers_.begin(), drivers_.end(),
                     [](const auto& driver) { return driver->next() == kNever; }) &&
         stop_ == kNever;
}

bool ClockDomain::idle() const { return asleep() && !sc_core::sc_pending_activity(); }

void ClockDomain::set_horizon(Cycle cycle) {
  horizon_ = cycle;
  horizon_reached_.notify(time_of(cycle) - sc_core::sc_time_stamp());
}

void ClockDomain::pause() {
  if (!is_guest_) sc_core::sc_pause();
}

}  // namespace heddle
