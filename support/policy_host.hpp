// The part of a machine within which policies share events and state: an SM, a slice of L2, a DRAM
// channel or the dispatcher. It builds them, and holds their counters.
#pragma once

#include <heddle/policy.hpp>
#include <memory>

#include "support/blame.hpp"

namespace heddle {

class Statistics;

/// Before the name of every PolicyCounter, which so cannot meet a unit's.
inline constexpr std::string_view kPolicyCounters = "policy.";

class PolicyHost : public InArena {
 public:
  /// The config must outlive it, and it must outlive its policies.
  explicit PolicyHost(const Config& config);
  ~PolicyHost();

  const Config& config() const { return config_; }
  void set_sm(unsigned sm) { sm_ = sm; }

  /// The host fills in the seat's SM.
  template <class Kind>
  std::unique_ptr<Kind> build(const std::string& name, Seat seat = {}) {
    seat.sm = sm_;
    const Building building(*this, seat);
    return blaming("a policy's constructor", [&] { return Registry<Kind>::create(name, config_); });
  }

  /// Ask before making an event, so that one which nobody hears costs only the question.
  template <class... Events>
  bool hears() const {
    return (heard_ & (bit_of(Events::kId) | ...)) != 0;
  }
  template <class Event>
  void publish(const Event& event) const {
    if (hears<Event>()) deliver(Event::kId, &event);
  }
  /// For a unit that listens as policies do.
  template <class Event, class Handler>
  void subscribe(Handler handler) {
    subscribe(Event::kId, [=](const void* event) { handler(*static_cast<const Event*>(event)); });
  }

  /// Zeroes the counters, and tells the policies.
  void begin_launch(Cycle now);
  /// Adds the counters to `statistics`, and zeroes them.
  void drain(Statistics& statistics);
  /// Of the state that its policies share.
  uint64_t shared_storage_bits() const;

 private:
  friend class Policy;
  friend class PolicyCounter;
  struct Belongings;

  /// While it lives, the policies and counters that this thread makes are the host's.
  class Building {
   public:
    Building(PolicyHost& builder, const Seat& place);
    Building(const Building&) = delete;
    Building& operator=(const Building&) = delete;
    ~Building();

    static const Building*& current();

    PolicyHost& host;
    const Seat seat;

   private:
    const Building* const outer_;
  };

  static constexpr uint32_t bit_of(event::Id id) { return 1U << static_cast<unsigned>(id); }

  /// Throws unless `host` is building a policy.
  static PolicyHost& while_building(PolicyHost* host, const char* function);
  Belongings& belongings();
  void subscribe(event::Id id, std::function<void(const void*)> handler);
  void deliver(event::Id id, const void* event) const;

  uint32_t heard_ = 0;
  unsigned sm_ = kNobody;
  const Config& config_;
  std::unique_ptr<Belongings> belongings_;  ///< Most hosts never have any.
};

}  // namespace heddle
