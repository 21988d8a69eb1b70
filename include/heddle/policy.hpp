// What every kind of policy has: its place, the config, counters, events and shared state.
//
// Each unit has an instance of its own, which lasts from launch to launch. SMs run on several host
// threads and ahead of each other, so keep all state in members or in shared(), and none in
// statics.
#pragma once

#include <functional>
#include <heddle/arena.hpp>
#include <heddle/config.hpp>
#include <heddle/events.hpp>
#include <heddle/registry.hpp>
#include <memory>
#include <string_view>
#include <utility>

namespace heddle {

class PolicyHost;

/// Where a policy stands.
struct Seat {
  unsigned sm = kNobody;  ///< Nobody's for the dispatcher, L2 and DRAM.
  /// Which scheduler, shuffle unit or warp slot of the SM, or which L2 slice or DRAM channel.
  unsigned index = 0;
  unsigned sets = 0;  ///< For a cache: the most that it can have.
  unsigned ways = 0;
};

class Policy : public InArena {
 public:
  virtual ~Policy() = default;

  /// What this instance would keep on chip. A sweep's table has the sum over the GPU.
  virtual uint64_t storage_bits() const { return 0; }

 protected:
  Policy();
  Policy(const Policy&) = default;

  const Config& config() const;
  const Seat& seat() const { return seat_; }

  // These two are for constructors and the initialisers of members.
  template <class Event>
  void on(std::function<void(const Event&)> handler) {
    subscribe(Event::kId, [handle = std::move(handler)](const void* event) {
      handle(*static_cast<const Event*>(event));
    });
  }
  /// The one State of this SM, L2 slice or DRAM channel, made when it is first asked for. It is a
  /// Policy too, and so has all that one has.
  template <class State>
  State& shared() {
    return static_cast<State&>(share(typeid(State), detail::make<Policy, State>));
  }

 private:
  void subscribe(event::Id id, std::function<void(const void*)> handler);
  Policy& share(const std::type_info& type, std::unique_ptr<Policy> (*make)(const Config&));

  PolicyHost* host_;
  Seat seat_;
};

/// A member of a policy:
///
///   PolicyCounter drops_{"mine.drops", "requests", "Requests that were turned away"};
///
/// The name is SECTION.NAME in lower case, and results have the sum over all instances as
/// policy.mine.drops. A functional run has none.
class PolicyCounter {
 public:
  PolicyCounter(std::string_view name, std::string_view unit, std::string_view help);
  /// A copy counts nothing, as the hang detector runs ahead on copies.
  PolicyCounter(const PolicyCounter& /*other*/) {}
  PolicyCounter(PolicyCounter&&) noexcept = default;
  PolicyCounter& operator=(const PolicyCounter&) = delete;
  PolicyCounter& operator=(PolicyCounter&&) noexcept = default;
  ~PolicyCounter() = default;

  void operator++() const { *this += 1; }
  void operator+=(uint64_t amount) const {
    if (sum_ != nullptr) *sum_ += amount;
  }

 private:
  uint64_t* sum_ = nullptr;
};

}  // namespace heddle
