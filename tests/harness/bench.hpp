// A testbench for timed units: scripted sources and recording sinks around the unit under test.
#pragma once

#include <deque>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "modules/base/clock_domain.hpp"
#include "modules/base/port.hpp"
#include "modules/base/simulation_context.hpp"
#include "tests/harness/settings.hpp"

namespace heddle::test {

/// Pushes each message in its cycle, or as soon after as the link has room.
template <class Message>
class Source : public Unit {
 public:
  Source(const sc_core::sc_module_name& module_name, const Site& site)
      : Unit(module_name, site, Stage::front) {}

  /// Cycles must not decrease from one call to the next.
  void send(Cycle cycle, const Message& message) {
    domain().elaborate();
    script_.emplace_back(cycle, message);
    wake_at(cycle);
  }

  void tick(Cycle now) override {
    for (; !script_.empty() && script_.front().first <= now && out->can_push(now);
         script_.pop_front()) {
      out->push(now, script_.front().second);
      pushed_at.push_back(now);
    }
  }

  Output<Message> out{"out"};
  std::vector<Cycle> pushed_at;

 private:
  std::deque<std::pair<Cycle, Message>> script_;
};

/// Pops every message as it arrives, on any number of links.
template <class Message>
class Sink : public Unit {
 public:
  Sink(const sc_core::sc_module_name& module_name, const Site& site)
      : Unit(module_name, site, Stage::write_back) {}

  /// Applies back-pressure: nothing is popped before `cycle`.
  void hold_until(Cycle cycle) {
    domain().elaborate();
    opens_ = cycle;
    wake_at(cycle);
  }

  void tick(Cycle now) override {
    if (now < opens_) return;
    in.for_each_ready(now, [&](unsigned /*index*/, Link<Message>& link) {
      while (link.ready(now)) {
        messages.push_back(link.pop(now));
        cycles.push_back(now);
      }
    });
  }

  ManyInputs<Message> in{"in"};
  std::vector<Message> messages;
  std::vector<Cycle> cycles;

 private:
  Cycle opens_ = 0;
};

/// Stands in for a unit that calls the one under test.
class Caller : public Unit {
 public:
  Caller(const sc_core::sc_module_name& module_name, const Site& site)
      : Unit(module_name, site, Stage::issue) {}

  /// Cycles must not decrease from one call to the next.
  void at(Cycle cycle, std::function<void(Cycle)> action) {
    domain().elaborate();
    script_.emplace_back(cycle, std::move(action));
    wake_at(cycle);
  }

  void tick(Cycle now) override {
    ticks.push_back(now);
    for (; !script_.empty() && script_.front().first <= now; script_.pop_front()) {
      script_.front().second(now);
    }
  }

  std::vector<Cycle> ticks;

 private:
  std::deque<std::pair<Cycle, std::function<void(Cycle)>>> script_;
};

/// Build and connect everything first; then send, run and look.
class Bench {
 public:
  explicit Bench(const Settings& settings = {}) : config(make_config(settings)) {}
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench() { context_.activate(); }

  template <class Module, class... Arguments>
  Module& add(Arguments&&... arguments) {
    const std::string name = "unit" + std::to_string(modules_.size());
    auto module =
        std::make_unique<Module>(name.c_str(), site, std::forward<Arguments>(arguments)...);
    Module& added = *module;
    modules_.push_back(std::move(module));
    return added;
  }

  /// A source connected to `port`. By default a message arrives in the cycle that it is sent in.
  template <class Port>
  Source<typename Port::Reads>& drive(Port& port, LinkTiming timing = {.latency = 0}) {
    auto& source = add<Source<typename Port::Reads>>();
    connect(source.out, port, timing);
    return source;
  }

  /// A sink connected to `port`. By default a message arrives as soon as its delay has passed.
  template <class Port>
  Sink<typename Port::Writes>& watch(Port& port, LinkTiming timing = {.latency = 0}) {
    auto& sink = add<Sink<typename Port::Writes>>();
    connect(port, sink.in, timing);
    return sink;
  }

  /// Runs up to the cycle `end` and takes the counters.
  Statistics run(Cycle end = 10000) {
    domain.run_until(end);
    return domain.end_launch();
  }

 private:
  SimulationContext context_;

 public:
  const Config config;
  ClockDomain domain{"clock", config};
  const Site site = domain.new_site();

 private:
  std::vector<std::unique_ptr<sc_core::sc_module>> modules_;
};

}  // namespace heddle::test
